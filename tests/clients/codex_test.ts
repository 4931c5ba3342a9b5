import assert from "node:assert/strict";
import { readSession } from "../../plumbing/read/read_session.ts";
import {
  bare,
  DAMAGE,
  event,
  fork,
  legacy,
  repaired,
  rolledBack,
  sent,
  textOf,
  THREE,
  told,
  trimmed,
  withoutTurn,
} from "../plumbing/agents/codex/rollouts.ts";
import { scratch } from "../support/scratch.ts";
import { compaction, turn } from "../support/story.ts";
import { codexHistory, Lab, PROBE, replay, textsOf, withClients } from "./harness/mod.ts";

const shownPrompts = async (path: string) =>
  (await codexHistory(path)).flat().filter(({ type }) => type === "userMessage").map(({ text }) => text);

withClients("Codex resumes a trim of its own scripts with the same context, and without compacting", async () => {
  using lab = new Lab("codex", { model: "gpt-6.2-sol" });
  const prompts = ["one REASON HUGE PATCH", "two REASON PARALLEL FAIL", "three USAGE=460000"];
  const source = await readSession(await lab.record(prompts)), { path } = await trimmed(source);
  const request = await lab.resume(path);
  assert.deepEqual([request.errors, request.compactedFirst], [[], false]);
  assert.deepEqual(textsOf(request, "prompt"), [...prompts, PROBE]);
  assert.match(request.text, /edit hello\.txt/);
  assert.doesNotMatch(request.text, /line 300 of a very long log/);
  const context = (items: string[]) => items.filter((text) => /^(<permissions|<environment|# AGENTS)/.test(text));
  assert.deepEqual(context(textsOf(request, "injected")), context(sent(source, "injected")));
  assert.match(textOf({ ...source, path }), new RegExp(`thread_settings_applied","thread_id":"${path.slice(-42, -6)}`));
});

withClients("Codex neither sends nor shows a turn deleted from before a compaction", async () => {
  for (const remoteCompaction of [false, true]) {
    using lab = new Lab("codex", { remoteCompaction });
    const source = await readSession(await lab.record(["one marker7 TOOL", "two REASON TOOL", "/compact", "three"]));
    const result = await withoutTurn(source, 0);
    assert.doesNotMatch(textOf(result), /marker7/);
    assert.deepEqual(await shownPrompts(result.path), ["two REASON TOOL", "three"]);
    const request = await lab.resume(result.path);
    assert.deepEqual(request.errors, []);
    assert.deepEqual(textsOf(request, "prompt").filter((text) => text.length < 20), [
      "two REASON TOOL",
      "three",
      PROBE,
    ]);
    assert.equal(request.text.split("Project rule: be brief.").length - 1, 1);
  }
});

withClients("a prompt with a stubbed image can still be deleted once Codex has compacted it", async () => {
  using lab = new Lab("codex");
  const pictured = ["one marker7", "two"].map((prompt) => ({ ...turn(prompt, "seen"), image: true }));
  const { path } = await trimmed(await told(lab.home, pictured));
  const compacted = await lab.record(["/compact", "three"], lab.install(path));
  const result = await withoutTurn(await readSession(compacted), 0);
  assert.doesNotMatch(textOf(result), /marker7/);
  assert.deepEqual((await lab.resume(result.path)).errors, []);
});

withClients("Codex tells the model its instructions again once they have been dropped", async () => {
  using lab = new Lab("codex");
  const source = await readSession(await lab.record(["one"]));
  const { index } = source.thread.find(({ blocks }) => blocks[0]?.text?.startsWith("# AGENTS.md"))!;
  assert.match((await lab.resume((await fork(source, [{ index, block: 0 }])).path)).text, /Project rule: be brief/);
});

withClients("Codex sends what pare calls live after a rollback", async () => {
  using home = scratch();
  const steered = (records) => {
    const lines = legacy(records), last = lines.findLastIndex(({ payload }) => payload.type === "task_started");
    return [...lines.toSpliced(last - 1, 2), event("thread_rolled_back", { num_turns: 1 })];
  };
  const sessions = [
    await told(home, [THREE[0], THREE[1], compaction("Gist"), THREE[2]], { change: rolledBack(1) }),
    await told(home, THREE, { change: steered }),
  ];
  for (const session of sessions) {
    for (const { path } of [session, await trimmed(session)]) {
      assert.deepEqual(textsOf(await replay(path), "answer"), sent(session, "answer"));
    }
  }
});

withClients("Codex resumes the repair of each kind of damage whole", async (t) => {
  for (const [code, change] of [...Object.entries(DAMAGE), ["the first format", bare] as const]) {
    await t.step(code, async () => {
      using home = scratch();
      const { path } = await repaired(await told(home, THREE, { change })), request = await replay(path);
      assert.deepEqual([request.errors, request.compactedFirst], [[], false]);
      assert.deepEqual(textsOf(request, "answer"), ["reply one", "reply two", "reply three"]);
      assert.equal(textsOf(request, "result").length, code === "orphan-result" ? 2 : 3);
      assert.doesNotMatch(request.text, /aborted/);
      if (change === bare) assert.deepEqual(await shownPrompts(path), ["ask one", "ask two", "ask three"]);
    });
  }
});
