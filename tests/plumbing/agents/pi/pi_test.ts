import assert from "node:assert/strict";
import * as fc from "fast-check";
import { messageTokens } from "../../../../plumbing/model/context_tokens.ts";
import { FORGOTTEN } from "../../../../plumbing/model/session.ts";
import { pairClosure } from "../../../../plumbing/plan/pair_closure.ts";
import { relink } from "../../../../plumbing/plan/relink.ts";
import { checkSession } from "../../../../plumbing/read/check_session.ts";
import { readSession } from "../../../../plumbing/read/read_session.ts";
import { writeFork } from "../../../../plumbing/write/write_fork.ts";
import { pi } from "../../../support/dialects/pi.ts";
import { pare, pareJson, shell, succeeded } from "../../../support/run_pare.ts";
import { type Scratch, scratch } from "../../../support/scratch.ts";
import { install, readRecords, workingStory } from "../../../support/story.ts";
import { append, COMPACTED, DAMAGES, installDamage, said, THREE, toClaude, toVersion1 } from "./sessions.ts";

/** The texts that a resume sends, in order. */
async function sent(path: string): Promise<string[]> {
  const { thread } = await readSession(path);
  return thread.flatMap(({ live, blocks }) => live ? blocks.map(({ text }) => text!) : []);
}

/** Applies a selection, without widening it to turns, and returns the path of a fork that has no fault. */
async function fork(home: Scratch, path: string, ...selection: unknown[]): Promise<string> {
  const line = `pare pair-closure --scope pair "${path}" | pare relink | pare write-fork`;
  const { new_path } = JSON.parse(succeeded(await shell(line, { home, stdin: selection })));
  assert.deepEqual(checkSession(await readSession(new_path)), []);
  return new_path;
}

async function deleted(home: Scratch, path: string, indices: string): Promise<string> {
  const { new_path } = await pareJson(["delete", path, "--indices", indices], { home });
  assert.deepEqual(checkSession(await readSession(new_path)), []);
  return new_path;
}

const at = ({ path, id }, index: number, fields = {}) => ({ path, session_id: id, index, ...fields });
const edit = (target, text: string | null) => ({
  type: "context_edit",
  targetId: target.id,
  replacement: text === null ? null : { content: text },
});

/** Goes back to the end of the first turn, and asks something else. */
function branch(records) {
  append(records, { ...said("user", "prompt four"), parentId: records[6].id }, {
    type: "message",
    message: { ...records[6].message, content: [{ type: "text", text: "answer four" }] },
  });
}

Deno.test("only the branch of the last line is live", async () => {
  using home = scratch();
  const { messages, turns } = await readSession(install(home, pi, THREE, { change: branch }).path);
  assert.deepEqual(messages.filter(({ live }) => live).map(({ index }) => index), [1, 2, 3, 4, 5, 6, 15, 16]);
  assert.deepEqual(turns.map(({ anchor }) => anchor.index), [3, 7, 11, 15]);
});

Deno.test("deleting the end of a branch does not bring an abandoned one back", async () => {
  using home = scratch();
  const path = await deleted(home, install(home, pi, THREE, { change: branch }).path, "15");
  assert.equal((await sent(path)).at(-1), "answer one");
  assert.match(Deno.readTextFileSync(path), /answer three/);
});

Deno.test("branches stay one tree when their common start is deleted", async () => {
  using home = scratch();
  const change = (records) => (branch(records), records[3].parentId = null, records.toSpliced(1, 2));
  const path = await deleted(home, install(home, pi, THREE, { change }).path, "1");
  assert.deepEqual(await sent(path), ["prompt four", "answer four"]);
});

for (const version of [1, 3]) {
  const change = version === 1 ? toVersion1 : undefined;

  Deno.test(`version ${version}: a compaction sends its summary, then what it keeps`, async () => {
    using home = scratch();
    const { path } = install(home, pi, COMPACTED, { change });
    assert.deepEqual((await sent(path)).slice(0, 2), ["the summary", "prompt two"]);
    assert.deepEqual(await sent(await deleted(home, path, "3")), await sent(path));
    assert.deepEqual(await sent(await deleted(home, path, "7")), ["the summary", "prompt three", "answer three"]);
  });

  Deno.test(`version ${version}: a trim keeps the settings, and leaves compacted history out`, async () => {
    using home = scratch();
    const { new_path } = await pareJson(["trim", install(home, pi, COMPACTED, { change }).path], { home });
    const records = readRecords(new_path);
    assert.deepEqual(records.slice(1, 4).map(({ type }) => type), [
      "model_change",
      "thinking_level_change",
      "compaction",
    ]);
    assert.equal(records[0].version, version === 1 ? undefined : 3);
    assert.deepEqual((await sent(new_path)).slice(0, 2), ["the summary", "prompt two"]);
    assert.doesNotMatch(Deno.readTextFileSync(new_path), /answer one/);
    assert.equal((await pareJson(["trim", new_path], { home })).saved, false);
  });
}

Deno.test("a fork has its own header and title, and other lines keep their bytes but for the counters", async () => {
  using home = scratch();
  const { path, id } = install(home, pi, THREE);
  Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replaceAll('":', '": '));
  const forked = await deleted(home, path, "11"), [header, ...entries] = readRecords(forked);
  assert.ok(forked.endsWith(`_${header.id}.jsonl`));
  assert.deepEqual([header.parentSession, header.pare.origin], [path, id]);
  assert.match(entries.at(-1).name, /^\[cut\] prompt one/);
  const lines = (file: string) => Deno.readTextFileSync(file).split("\n").slice(1, 11);
  const zeroed = (line: string) =>
    line.replace(/("(?:input|output|cacheRead|totalTokens)": )\d+/g, (_, key) => `${key}0`);
  assert.deepEqual(lines(forked), lines(path).map(zeroed));
});

Deno.test("a deleted turn takes its labels, edits and title along, and leaves settings and state", async () => {
  using home = scratch();
  const change = (records) => {
    const kept = [{ type: "model_change", modelId: "mock-2" }, { type: "custom", data: 1 }];
    append(
      records,
      ...kept,
      { type: "label", targetId: records[3].id, label: "the one" },
      edit(records[5], "just one"),
    );
    append(records, { type: "session_info", name: "Work" }, {
      type: "label",
      targetId: records[7].id,
      label: "second",
    });
  };
  const path = await deleted(home, install(home, pi, THREE, { change }).path, "3");
  assert.doesNotMatch(Deno.readTextFileSync(path), / one/);
  assert.deepEqual(readRecords(path).slice(-4).map(({ type }) => type), [
    "model_change",
    "custom",
    "label",
    "session_info",
  ]);
});

Deno.test("a context_edit decides what is sent, and what it hid never returns", async () => {
  using home = scratch();
  const change = (all) => append(all, edit(all[5], "first try"), edit(all[5], "shorter"), edit(all[10], null));
  const session = install(home, pi, THREE, { change }), before = await sent(session.path);
  assert.deepEqual(before.filter((text) => /output one|try|shorter|answer two/.test(text)), ["shorter"]);
  assert.deepEqual(await sent(await fork(home, session.path, 16, 17)), before);
  const stubbed = await fork(home, session.path, at(session, 5, { op: "stub" }));
  assert.match((await sent(stubbed))[3], /^\[pare removed 7 characters/);
  assert.doesNotMatch(Deno.readTextFileSync(stubbed), /output one|shorter|first try/);
});

Deno.test("a stub takes the copy in details, and leaves the result's image", async () => {
  using home = scratch();
  const steps = [{ tool: "read" as const, target: "a.png", result: "SECRET", image: true }];
  const session = install(home, pi, [{ prompt: "look", responses: [{ steps }, { text: "seen" }] }]);
  const path = await fork(home, session.path, at(session, 5, { op: "stub", block: 0 }));
  assert.doesNotMatch(Deno.readTextFileSync(path), /SECRET/);
  assert.deepEqual(readRecords(path)[5].message.content.map(({ type }) => type), ["text", "image"]);
});

Deno.test("a Responses item loses its id with its reasoning, and its result follows", async () => {
  using home = scratch();
  const session = install(home, pi, THREE);
  const records = readRecords(await fork(home, session.path, at(session, 8, { block: 0 })));
  assert.equal(records[8].message.content[0].id, "call_00000008_0");
  assert.equal(records[9].message.toolCallId, "call_00000008_0");
  assert.equal(records[12].message.content[0].type, "thinking");
});

Deno.test("Claude's thinking goes after the first change, and stays before it", async () => {
  using home = scratch();
  const path = await deleted(home, install(home, pi, THREE, { change: toClaude }).path, "7");
  assert.deepEqual((await sent(path)).filter((text) => text.startsWith("thought")), ["thought one"]);
});

Deno.test("failed responses, `!!` commands and another model's thinking cost nothing", async () => {
  using home = scratch();
  const command = (fields) => ({
    type: "message",
    message: { role: "bashExecution", command: "ls", output: "a", ...fields },
  });
  const change = (records) => {
    records[4].message = { ...records[4].message, model: "another", content: records[4].message.content.slice(0, 1) };
    append(records, said("assistant", "cut off", { stopReason: "aborted" }), command({ excludeFromContext: true }));
    append(records, command({}), said("hookMessage", "from version 2"));
  };
  const session = await readSession(install(home, pi, THREE, { change }).path);
  const costs = [4, 15, 16, 17, 18].map((index) => messageTokens(session, session.messages[index]) > 0);
  assert.deepEqual(costs, [false, false, false, true, true]);
});

Deno.test("a `!` command's output is shortened in its own field", async () => {
  using home = scratch();
  const message = { role: "bashExecution", command: "ls", output: "file\n".repeat(500) };
  const session = install(home, pi, THREE, { change: (records) => append(records, { type: "message", message }) });
  const { command, output } =
    readRecords(await fork(home, session.path, at(session, 15, { op: "stub", keep: 19 })))[15].message;
  assert.equal(command, "ls");
  assert.match(output, /^file\nfile\n\[pare removed /);
});

Deno.test("a prompt typed while tools run joins their turn", async () => {
  using home = scratch();
  const change = (all) =>
    void (all[6].message = said("user", "and this", { timestamp: all[4].message.timestamp }).message);
  assert.equal((await readSession(install(home, pi, THREE, { change }).path)).turns.length, 3);
});

Deno.test("a skill's prompt reads as it was typed", async () => {
  using home = scratch();
  const prompt = '<skill name="review" location="/s/SKILL.md">\nBe strict.\n</skill>\n\nthe parser';
  const session = install(home, pi, [{ prompt, responses: [{ text: "Done." }] }]);
  assert.equal((await pareJson(["list"], { home }))[0].title, "/skill:review the parser");
  assert.deepEqual(await sent(await fork(home, session.path, at(session, 3, { block: 0 }))), [
    "/skill:review the parser",
    "Done.",
  ]);
});

Deno.test("removing the first prompt alone leaves a note in its place", async () => {
  using home = scratch();
  assert.match((await sent(await fork(home, install(home, pi, THREE).path, 3)))[0], /^<pare-note>/);
});

Deno.test("sessions are found by id, also in a folder of the user's choice, and are never edited in place", async () => {
  using home = scratch();
  const { path, id } = install(home, pi, workingStory(3));
  assert.equal((await pareJson(["info", id.slice(-8)], { home })).path, path);
  assert.match((await pare(["trim", id, "--in-place"], { home })).stderr, /Pi gives no sign/);
  const moved = home.write("elsewhere/mine.jsonl", Deno.readFileSync(path));
  const entries = await pareJson(["list"], { home, env: { PI_CODING_AGENT_SESSION_DIR: "~/elsewhere" } });
  assert.deepEqual(entries.map((entry) => [entry.path, entry.session_id]), [[moved, id]]);
});

for (const damage of DAMAGES) {
  Deno.test(`${damage.name} is named, and mended without loss`, async () => {
    using home = scratch();
    const { path, whole } = installDamage(home, damage),
      codes = checkSession(await readSession(path)).map((f) => f.code);
    assert.ok(codes.some((code) => code === damage.code), `found: ${codes}`);
    for (const command of ["repair", "trim"]) {
      const { new_path } = await pareJson([command, path, ...command === "repair" ? ["--warnings"] : []], { home }),
        texts = await sent(new_path);
      const faults = checkSession(await readSession(new_path));
      assert.deepEqual(faults.filter(({ severity }) => command === "repair" || severity === "error"), []);
      assert.deepEqual(whole.filter((text) => !texts.includes(text)), []);
    }
  });
}

Deno.test("any selection of messages and blocks gives a sound fork", async () => {
  using home = scratch();
  const edited = (all) => append(all, edit(all[5], "shorter"), edit(all[6], null), edit(all[7], "reworded"));
  const sessions = await Promise.all(
    [[THREE, branch], [THREE, edited], [THREE, toClaude], [COMPACTED, undefined], [COMPACTED, toVersion1]]
      .map(([story, change]) => readSession(install(home, pi, story, { change }).path)),
  );
  const picks = fc.array(fc.tuple(fc.nat(), fc.option(fc.nat()), fc.boolean()), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(
    fc.constantFrom(...sessions),
    picks,
    fc.boolean(),
    async (session, picked, flat) => {
      const free = session.messages.filter(({ fixed }) => !fixed);
      const selection = picked.map(([n, block, stub]) => {
        const { index, blocks } = free[n % free.length],
          part = block === null ? undefined : blocks[block % blocks.length];
        if (!part) return at(session, index);
        return at(session, index, {
          block: blocks.indexOf(part),
          op: stub && part.kind === "result" ? "stub" : "drop",
        });
      });
      if (flat) selection.push(at(session, 0, { op: "flatten" }));
      const edits = relink(session, pairClosure(session, selection, { scope: "pair" }));
      const { warnings } = await writeFork(session, edits, { dryRun: true });
      assert.deepEqual(warnings.filter((warning) => warning.includes("damage")), []);
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 1000 });
});

/** Past 64 MB, a trim forgets compacted history as it reads. */
function enlarged(path: string): string {
  Deno.writeTextFileSync(path, `${" ".repeat(2 ** 20)}\n`.repeat(65), { append: true });
  return path;
}

for (const version of [1, 3]) {
  Deno.test(`version ${version}: a large session forgets compacted history, and keeps its settings`, async () => {
    using home = scratch();
    const story = [...COMPACTED, ...COMPACTED], change = version === 1 ? toVersion1 : undefined;
    const { path } = install(home, pi, story, { change }), expected = await sent(path);
    const { messages } = await readSession(enlarged(path), { liveOnly: true });
    assert.equal(messages.filter(({ type }) => type === FORGOTTEN).length, 15);
    const { new_path, warnings } = await pareJson(["trim", path], { home });
    assert.deepEqual([await sent(new_path), warnings], [expected.filter((text) => text !== "thought two"), []]);
    assert.equal(readRecords(new_path)[2].thinkingLevel, "medium");
  });
}

Deno.test("a large session that goes back to before a compaction is read whole", async () => {
  using home = scratch();
  const compactAgain = { type: "compaction", summary: "another", firstKeptEntryId: "00000014" };
  for (const change of [branch, (records) => (branch(records), append(records, compactAgain))]) {
    const { path } = install(home, pi, COMPACTED, { change }), whole = await readSession(path);
    const { thread, linkFaults } = await readSession(enlarged(path), { liveOnly: true });
    assert.deepEqual([thread.map(({ index }) => index), linkFaults], [whole.thread.map(({ index }) => index), []]);
  }
});
