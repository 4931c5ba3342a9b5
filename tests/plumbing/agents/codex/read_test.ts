import assert from "node:assert/strict";
import { zstdCompressSync } from "node:zlib";
import { callPart } from "../../../../plumbing/agents/codex/calls.ts";
import { outcomeOf } from "../../../../plumbing/agents/codex/results.ts";
import { contextTokens } from "../../../../plumbing/model/context_tokens.ts";
import { FORGOTTEN } from "../../../../plumbing/model/session.ts";
import { checkSession } from "../../../../plumbing/read/check_session.ts";
import { readSession } from "../../../../plumbing/read/read_session.ts";
import { codex } from "../../../support/dialects/codex.ts";
import { pareJson } from "../../../support/run_pare.ts";
import { scratch } from "../../../support/scratch.ts";
import { bash, compaction, install, listing, turn } from "../../../support/story.ts";
import {
  bare,
  continued,
  event,
  legacy,
  numbered,
  rolledBack,
  said,
  sent,
  THREE,
  told,
  trimmed,
  withoutTurn,
} from "./rollouts.ts";

const ASKED = ["ask one", "ask two", "ask three"];
const [SECOND, THIRD] = ["01a00000-0000-7000-8000-00000000000a", "01a00000-0000-7000-8000-00000000000b"];
const early = (records) => legacy(records).filter(({ payload }) => !/^task_/.test(payload.type));

Deno.test("every generation reads as the same three turns", async () => {
  using home = scratch();
  for (const change of [undefined, legacy, early, bare]) {
    const session = await told(home, THREE, { change });
    assert.deepEqual(session.turns.map(({ anchor }) => anchor.blocks[0].text), ASKED);
    assert.deepEqual(sent(session, "answer"), ["reply one", "reply two", "reply three"]);
    assert.equal(session.about.cwd, home.path);
  }
});

Deno.test("a rollback discards turns, and undoes a compaction among them", async () => {
  using home = scratch();
  assert.deepEqual(sent(await told(home, THREE, { change: rolledBack(1) })), ["ask one", "ask three"]);
  const session = await told(home, [THREE[0], THREE[1], compaction("Gist"), THREE[2]], { change: rolledBack(1) });
  assert.deepEqual(sent(session, "answer"), ["reply one", "reply three"]);
});

Deno.test("a large session forgets compacted history, unless a rollback brings it back", async () => {
  using home = scratch();
  for (const [count, answers] of [[0, ["reply three"]], [1, ["reply one", "reply three"]]] as const) {
    const { path } = install(home, codex, [THREE[0], THREE[1], compaction("Gist"), THREE[2]], {
      change: rolledBack(count),
    });
    Deno.writeTextFileSync(path, `${" ".repeat(1 << 16)}\n`.repeat(1025), { append: true });
    const session = await readSession(path, { liveOnly: true });
    assert.equal(session.messages.some(({ type }) => type === FORGOTTEN), count === 0);
    assert.deepEqual(sent(await trimmed(session), "answer"), answers);
  }
});

Deno.test("a compaction keeps prompts, unless Codex would ignore it", async () => {
  using home = scratch();
  const story = [THREE[0], compaction("Gist"), THREE[1]];
  const altered = (alter) =>
    told(home, story, { change: (all) => void alter(all.find((r) => r.type === "compacted").payload) });
  for (const session of [await told(home, story), await altered((payload) => delete payload.replacement_history)]) {
    assert.deepEqual([sent(session), sent(session, "answer")], [["ask one", "ask two"], ["reply two"]]);
    assert.equal(session.turns.length, 2);
  }
  const ignored = await altered((payload) => payload.replacement_history_metadata.pop());
  assert.deepEqual(sent(ignored, "answer"), ["reply one", "reply two"]);
});

Deno.test("where a user message starts with a tag, the event after it says whether it is a prompt", async () => {
  using home = scratch();
  const pasted = "<environment_context>what is this?</environment_context>";
  const change = (records) => [...legacy(records), said("user", "<new_notice>hello</new_notice>")];
  assert.deepEqual(sent(await told(home, [turn(pasted, "a"), turn("<task>b</task>", "c")], { change })), [
    pasted,
    "<task>b</task>",
  ]);
});

Deno.test("an event that comes late belongs to the turn that it names", async () => {
  using home = scratch();
  const late = (records) => event("exec_command_end", { turn_id: records[1].payload.turn_id, call_id: "other" });
  const session = await told(home, THREE, { change: (records) => numbered([...records, late(records)]) });
  assert.equal(session.messages.at(-1)!.turn, 0);
});

Deno.test("a result costs no more than what Codex keeps of it", async () => {
  using home = scratch();
  const session = await told(home, [turn("ask", "reply", [bash("make", listing("rows", 20_000))])]);
  const tokens = contextTokens(session, session.thread);
  assert.ok(tokens > 10_000 && tokens < 30_000, String(tokens));
});

Deno.test("a call's target is what it ran or patched, also inside a script", () => {
  const patch = "*** Begin Patch\n*** Update File: src/a b.ts\n@@\n-x\n*** End Patch";
  const purpose = (name: string, input: unknown) => {
    const given = typeof input === "string" ? { input } : { arguments: JSON.stringify(input) };
    const { use, target } = callPart({ type: "function_call", name, ...given });
    return [use, target];
  };
  assert.deepEqual(purpose("shell", { command: ["bash", "-lc", "ls -a"] }), ["run", "ls -a"]);
  assert.deepEqual(purpose("shell", { command: ["apply_patch", patch] }), ["edit", "src/a b.ts"]);
  assert.deepEqual(purpose("apply_patch", patch), ["edit", "src/a b.ts"]);
  assert.deepEqual(purpose("exec", `await tools.apply_patch(${JSON.stringify(patch)})`), ["edit", "src/a b.ts"]);
  const script = `tools.exec_command({cmd: "rg \\"x\\""}); tools.exec_command({"cmd":'pwd'})`;
  assert.deepEqual(purpose("exec", script), ["run", 'rg "x"; pwd']);
  assert.equal(purpose("exec", "await tools.update_plan({plan: []})")[0], "tasks");
  assert.equal(purpose("request_user_input", { questions: [] })[0], "reply");
});

Deno.test("a result says by its text whether the call failed or the user refused it", () => {
  const failures = [
    "Chunk ID: 1\nProcess exited with code 3\nOutput:\nno",
    '{"output":"no","metadata":{"exit_code":1}}',
    "Script failed\nWall time 0.0 seconds\nOutput:\n",
    "apply_patch verification failed: no such lines",
  ];
  for (const text of failures) assert.equal(outcomeOf(text).failed, true, text);
  assert.deepEqual(outcomeOf("Exit code: 0\nOutput:\nExit code: 1\nrejected by user"), { failed: false });
  assert.deepEqual(outcomeOf("exec command rejected by user"), { failed: true, use: "reply" });
});

Deno.test("a compressed rollout reads like a plain one, in any number of frames and at any size", async () => {
  using home = scratch();
  const { path } = install(home, codex, THREE), text = Deno.readTextFileSync(path);
  for (const padding of ["", `${" ".repeat(1000)}\n`.repeat(40_000)]) {
    const frames = [text.slice(0, 3000), text.slice(3000, -1), padding].map((part) => zstdCompressSync(part));
    Deno.writeFileSync(`${path}.zst`, Buffer.concat(frames));
    const session = await readSession(`${path}.zst`);
    assert.deepEqual([sent(session), checkSession(session), session.source.size], [
      ASKED,
      [],
      text.length - 1 + padding.length,
    ]);
    assert.deepEqual(sent(await withoutTurn(session, 1)), ["ask one", "ask three"]);
  }
  Deno.writeFileSync(`${path}.zst`, zstdCompressSync(text).fill(255, 4, 40));
  await assert.rejects(readSession(`${path}.zst`), /cannot decompress/);
});

Deno.test("a thread over three files is one session, and its fork needs none of them", async () => {
  using home = scratch();
  const { path } = install(home, codex, THREE);
  const second = continued(home, path, 2, [turn("ask four", "4"), turn("ask five", "5")], SECOND);
  const third = continued(home, second, 1, [turn("ask six", "6")], THIRD);
  const fork = await withoutTurn(await readSession(third), 0);
  Deno.writeTextFileSync(path, `\ufeff${Deno.readTextFileSync(path).replaceAll("\n", "\r\n")}`);
  assert.deepEqual(sent(await readSession(third)), ["ask one", "ask two", "ask four", "ask six"]);

  Deno.removeSync(path);
  const broken = await readSession(third), [fault] = checkSession(broken);
  assert.equal(fault.code, "missing-base");
  assert.ok(fault.message.includes(broken.id));
  await assert.rejects(withoutTurn(broken, 0), /missing or cut short/);
  assert.deepEqual(sent(await readSession(fork.path)), ["ask two", "ask four", "ask six"]);
});

Deno.test("a listing has each thread once, with its name, and has forks and archived threads", async () => {
  using home = scratch();
  const named = install(home, codex, THREE), archived = install(home, codex, [turn("old work", "done")]);
  const latest = continued(home, named.path, 1, [turn("ask again", "again")], SECOND);
  Deno.renameSync(archived.path, `${home.mkdir(".codex/archived_sessions")}/${archived.path.split("/").at(-1)}`);
  install(home, codex, THREE, { change: ([{ payload }]) => void (payload.source = { subagent: "review" }) });
  const names = ["Draft", "Final"].map((thread_name) => JSON.stringify({ id: named.id, thread_name }));
  home.write(".codex/session_index.jsonl", names.join("\n"));
  const fork = await withoutTurn(await readSession(latest), 1);

  const entries = await pareJson(["list"], { home }), byId = Object.fromEntries(entries.map((e) => [e.session_id, e]));
  assert.equal(entries.length, 3);
  const { path, title, first_prompt, resume_command } = byId[named.id];
  assert.deepEqual([path, title, first_prompt, resume_command], [
    latest,
    "Final",
    "ask one",
    `codex resume ${named.id}`,
  ]);
  assert.equal(byId[archived.id].title, "old work");
  assert.equal(byId[fork.id].fork_origin, named.id);
  assert.match(byId[fork.id].title, /^\[cut\] Final/);
});
