import assert from "node:assert/strict";
import { lsBlocks, lsTurns, pairClosure, readSession, relink, type Session, writeFork } from "../../../mod.ts";
import { ALL_DIALECTS } from "../../support/dialects/mod.ts";
import { forkOf, indexOf, inHome, sent } from "../../support/forks.ts";
import { has } from "../../support/lacks.ts";
import { type Scratch, scratch } from "../../support/scratch.ts";
import { bash, compaction, install, type Story, turn, workingStory } from "../../support/story.ts";

for (const dialect of ALL_DIALECTS) {
  const test = (name: string, story: Story, check: (session: Session, home: Scratch) => Promise<void>) =>
    Deno.test(`${dialect.label ?? dialect.name}: ${name}`, async () => {
      using home = inHome(scratch());
      await check(await readSession(install(home, dialect, story, { usage: 190_000 }).path), home);
    });

  test("an unsound plan is refused by name, and no file is left", workingStory(3), async (session, home) => {
    const files = home.files(), call = [...lsBlocks(session)].find(({ kind }) => kind === "call")!;
    const closed = pairClosure(session, [indexOf(session, "prompt 1")]), plan = relink(session, closed);
    const refuses = (edits, pattern: RegExp) => assert.rejects(writeFork(session, edits), pattern);
    await refuses([], /plan is empty/);
    await refuses([{ ...call, id: undefined, op: "drop", reason: "requested" }], /lacks the pair-closure stage/);
    await refuses([...plan, { ...plan[0], session_id: "another" }], /two sessions/);
    await refuses([{ ...plan[0], id: "moved" }, ...plan.slice(1)], /the plan expects moved/);
    await refuses([{ ...plan[0], index: 9999 }], /out of range/);
    await refuses(relink(session, pairClosure(session, await lsTurns(session))), /no conversation left/);
    if (plan.length > closed.length) await refuses(closed, /lacks the relink stage/);
    assert.deepEqual(home.files(), files);
  });

  test("a fork has its own id, names its origin, and has no stale usage", workingStory(3), async (session) => {
    const fork = await forkOf(session, [indexOf(session, "prompt 1")]);
    assert.equal(fork.session.id, fork.record.new_session_id);
    assert.equal(fork.session.about.origin, session.id);
    assert.match(fork.session.about.title!, /^\[cut\] prompt 0/);
    assert((fork.session.about.usage ?? 0) < 20_000);
  });

  test("a fork has its source's permissions, and overwrites nothing", workingStory(3), async (session, home) => {
    Deno.chmodSync(session.path, 0o640);
    const plan = relink(session, pairClosure(session, [indexOf(session, "prompt 1")])), output = home.join("out.jsonl");
    await writeFork(session, plan, { output });
    if (has("POSIX modes")) assert.equal(Deno.statSync(output).mode! & 0o777, 0o640);
    await assert.rejects(writeFork(session, plan, { output }), /already exists/);
    await assert.rejects(writeFork(session, plan, { output: session.path }), /already exists/);
  });

  test("removing a turn keeps the compaction that it ends in", [
    turn("one", "first"),
    turn("two", "second"),
    compaction("All so far.", true),
    turn("three", "third"),
  ], async (session) => {
    const texts = sent((await forkOf(session, [indexOf(session, "second")])).session).join("\n");
    assert(texts.includes("All so far.") && texts.includes("third") && !/\b(two|second|first)\b/.test(texts));
  });

  test("a removed secret that a later message repeats is reported, but not spelled out", [
    turn("start", "ready"),
    turn("the key is KEY_77aa91", "noted", [bash("echo KEY_77aa91", "KEY_77aa91")]),
    turn("what was it?", "It was KEY_77aa91."),
  ], async (session) => {
    const { warnings } = (await forkOf(session, [indexOf(session, "noted")])).record;
    assert.match(warnings.join(), new RegExp(`remain.*@${indexOf(session, "It was")} \\(another answer\\)`));
    assert.doesNotMatch(warnings.join(), /77aa91/);
  });
}
