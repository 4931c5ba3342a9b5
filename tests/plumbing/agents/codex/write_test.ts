import assert from "node:assert/strict";
import type { Session } from "../../../../plumbing/model/session.ts";
import { pickRepairs } from "../../../../plumbing/pick/pick_repairs.ts";
import { pickStale } from "../../../../plumbing/pick/stale/pick_stale.ts";
import { pairClosure } from "../../../../plumbing/plan/pair_closure.ts";
import { relink } from "../../../../plumbing/plan/relink.ts";
import { checkSession } from "../../../../plumbing/read/check_session.ts";
import { readSession } from "../../../../plumbing/read/read_session.ts";
import { writeFork } from "../../../../plumbing/write/write_fork.ts";
import { scratch } from "../../../support/scratch.ts";
import { bash, compaction, PIXEL, readRecords, turn, workingStory } from "../../../support/story.ts";
import {
  bare,
  DAMAGE,
  fork,
  legacy,
  placeOf,
  reasoned,
  repaired,
  rolledBack,
  sent,
  textOf,
  THREE,
  told,
  trimmed,
  withoutTurn,
} from "./rollouts.ts";

const SECRET = reasoned(turn("use MARKER", "used MARKER", [bash("echo MARKER", "MARKER")]));
const payloads = (session: Session, type: string) =>
  readRecords(session.path).filter((record) => [record.type, record.payload.type].includes(type)).map((r) => r.payload);

Deno.test("a deleted turn is in no event and no later compaction", async () => {
  using home = scratch();
  const story = [THREE[0], SECRET, compaction("Gist"), THREE[1], compaction("Gist again"), THREE[2]];
  for (const change of [undefined, legacy]) {
    const result = await withoutTurn(await told(home, story, { change }), 1);
    assert.doesNotMatch(textOf(result), /MARKER/);
    assert.deepEqual(sent(result), ["ask one", "ask two", "ask three"]);
    assert.deepEqual(sent(result, "answer"), ["reply three"]);
  }
});

Deno.test("of two equal prompts in a compaction, the deleted turn's goes", async () => {
  using home = scratch();
  const session = await told(home, [turn("go", "1"), turn("stop", "2"), turn("go", "3"), compaction("Gist")], {
    change: legacy,
  });
  assert.deepEqual(sent(await withoutTurn(session, 0)), ["stop", "go"]);
  assert.deepEqual(sent(await withoutTurn(session, 2)), ["go", "stop"]);
});

Deno.test("a prompt that a compaction has shortened goes with its turn", async () => {
  using home = scratch();
  const change = (records) => {
    const [first] = records.find(({ type }) => type === "compacted").payload.replacement_history;
    first.content[0].text = "MARKER and …900 tokens truncated… end";
  };
  const session = await told(home, [turn("MARKER and a long middle, end", "a"), THREE[1], compaction("Gist")], {
    change,
  });
  assert.doesNotMatch(textOf(await withoutTurn(session, 0)), /MARKER/);
});

Deno.test("a prompt that is dropped from a compaction leaves the rest of the file too, also after a trim", async () => {
  using home = scratch();
  const session = await told(home, [turn("use MARKER", "done"), THREE[1], compaction("Gist"), THREE[2]]);
  for (const source of [session, await trimmed(session)]) {
    assert.doesNotMatch(textOf(await fork(source, [placeOf(source, "prompt")])), /MARKER/);
  }
});

Deno.test("a dropped or stubbed block takes its display copies with it", async () => {
  using home = scratch();
  const story = [turn("ask", "said ANSWER", [bash("make", "printed OUTPUT"), bash("other COMMAND", "fine")])];
  const scripted = (records) =>
    JSON.parse(JSON.stringify(records).replaceAll('"id":"call_', '"id":"exec-').replaceAll("exec_command", "exec"));
  for (const change of [undefined, legacy, scripted]) {
    const session = await told(home, story, { change });
    const selection = [
      { ...placeOf(session, "result"), op: "stub" as const },
      placeOf(session, "call", 1),
      placeOf(session, "answer"),
    ];
    const text = textOf(await fork(session, selection));
    assert.doesNotMatch(text, /ANSWER|OUTPUT|COMMAND/);
    assert.match(text, /"aggregated_output":"\[pare removed/);
  }
});

Deno.test("a trim keeps only the latest image of a compaction, and a second trim has nothing to do", async () => {
  using home = scratch();
  const pictured = ["a", "b", "c"].map((prompt) => ({ ...turn(prompt, "seen"), image: true }));
  const result = await trimmed(await told(home, [...pictured, compaction("Gist"), ...workingStory(2)]));
  assert.equal(textOf(result).split(PIXEL).length - 1, 1);
  assert.deepEqual(sent(result), ["a", "b", "c", "prompt 0", "prompt 1"]);
  assert.deepEqual(pickStale(result), []);
});

Deno.test("a trim of a session that ends in a compaction still shows a prompt", async () => {
  using home = scratch();
  const result = await trimmed(await told(home, [...THREE, compaction("Gist")]));
  const shown = payloads(result, "item_completed").filter(({ item }) => item.type === "UserMessage");
  assert.deepEqual(shown.map(({ item }) => item.content[0].text), ["ask three"]);
  assert.deepEqual(pickStale(result), []);
});

Deno.test("context and settings outlive the turn that brought them", async () => {
  using home = scratch();
  const session = await told(home, THREE), result = await withoutTurn(session, 0);
  assert.deepEqual(sent(result, "injected"), sent(session, "injected"));
  for (const type of ["world_state", "turn_context"]) assert.deepEqual(payloads(result, type), payloads(session, type));
});

Deno.test("once instructions are dropped, nothing claims that the model has been told them", async () => {
  using home = scratch();
  const session = await told(home, THREE);
  assert.doesNotMatch(textOf(await fork(session, [placeOf(session, "injected", 1)])), /Be brief|world_state/);
});

Deno.test("a rollback goes with the turns that it discards, and with no others", async () => {
  using home = scratch();
  const session = await told(home, [THREE[0], THREE[1], SECRET, THREE[2]], { change: rolledBack(2) });
  assert.deepEqual(sent(await withoutTurn(session, 0)), ["ask three"]);
  for (const result of [await withoutTurn(session, 2), await trimmed(session)]) {
    assert.deepEqual(sent(result), ["ask one", "ask three"]);
    assert.doesNotMatch(textOf(result), /MARKER|thread_rolled_back/);
  }
});

Deno.test("items lose their ids with their reasoning", async () => {
  using home = scratch();
  const session = await told(home, THREE), result = await fork(session, pickRepairs(session, { dropThinking: true }));
  assert.doesNotMatch(textOf(result), /pondering|encrypted_content/);
  assert.deepEqual(payloads(result, "function_call").map(({ id }) => id), [undefined, undefined, undefined]);
});

Deno.test("untouched lines keep their bytes but for ordinals and counters", async () => {
  using home = scratch();
  const { path } = await told(home, THREE, { usage: 250_000 });
  const spaced = Deno.readTextFileSync(path).replaceAll('"payload":', '"payload" :  ');
  Deno.writeTextFileSync(path, spaced);
  const result = await withoutTurn(await readSession(path), 1);
  const linesOf = (text: string) => text.replace(/("ordinal"|_tokens"):\d+/g, "").split("\n").slice(1);
  assert.deepEqual(linesOf(textOf(result)).filter((line) => !linesOf(spaced).includes(line)), []);
  assert.deepEqual(readRecords(result.path).map(({ ordinal }) => ordinal), result.messages.map(({ index }) => index));
  assert.ok(result.about.usage! < 1000);
});

Deno.test("the fork of a subagent's session is a session of its own", async () => {
  using home = scratch();
  const ties = { source: { subagent: "review" }, parent_thread_id: "parent", subagent_history_start_ordinal: 9 };
  const session = await told(home, THREE, { change: ([{ payload }]) => void Object.assign(payload, ties) });
  const result = await withoutTurn(session, 0);
  assert.deepEqual([session.about.subagent, result.about.subagent, result.about.origin], [true, false, session.id]);
  assert.doesNotMatch(textOf(result), /parent_thread_id|subagent/);
});

Deno.test("half a character is mended on the screen too", async () => {
  using home = scratch();
  const session = await told(home, [turn("ask \ud83d", "reply \ud83d", [bash("make", "printed \ud83d")])]);
  assert.doesNotMatch(textOf(await repaired(session)), /\\ud83d/);
});

Deno.test("a rollout is never edited in place", async () => {
  using home = scratch();
  const session = await told(home, THREE),
    edits = relink(session, pairClosure(session, [session.turns[0].anchor.index]));
  await assert.rejects(writeFork(session, edits, { inPlace: true, dryRun: true }), /byte offsets/);
});

for (const [code, change] of [...Object.entries(DAMAGE), ["missing-provider", bare] as const]) {
  Deno.test(`${code}${change === bare ? " in the first format" : ""} is named, and a repair mends it`, async () => {
    using home = scratch();
    const session = await told(home, THREE, { change });
    assert.deepEqual(checkSession(session).map((fault) => fault.code), [code]);
    const result = await repaired(session);
    assert.deepEqual(checkSession(result), []);
    assert.deepEqual(sent(result, "answer"), ["reply one", "reply two", "reply three"]);
  });
}
