// Each expectation of what is sent is what the real client sends for a file of that shape.
import assert from "node:assert/strict";
import { checkSession, pickRepairs, readSession } from "../../../../mod.ts";
import { FORGOTTEN } from "../../../../plumbing/model/session.ts";
import { currentBranch } from "../../../../plumbing/read/current_branch.ts";
import { claude } from "../../../support/dialects/claude.ts";
import { forkOf, indexOf, inHome, sent, trimOf } from "../../../support/forks.ts";
import { scratch } from "../../../support/scratch.ts";
import { compaction, install, readRecords, turn } from "../../../support/story.ts";

/** Lines 0 to 3 are two turns, 4 is the boundary, 5 the summary, and 6 to 9 two more turns. */
const story = (keepsLastTurn: boolean) => [
  turn("p1", "a1"),
  turn("p2", "a2"),
  compaction("summary", keepsLastTurn),
  turn("p3", "a3"),
  turn("p4", "a4"),
];
const pointBack = (all) => void all.push({ type: "last-prompt", leafUuid: all[1].uuid, explicit: true });
const branchOff = (all) => void (all[8].parentUuid = all[1].uuid);
const flat = (session) => forkOf(session, [{ index: 0, op: "flatten" }]);

function test(name: string, keepsLastTurn: boolean, change, check) {
  Deno.test(name, async () => {
    using home = inHome(scratch());
    await check(await readSession(install(home, claude, story(keepsLastTurn), { change }).path));
  });
}

test("a pointer can lead back behind a compaction", false, pointBack, async (session) => {
  assert.deepEqual([sent(session), sent((await flat(session)).session)], [["p1", "a1"], ["p1", "a1"]]);
  assert.deepEqual(sent((await forkOf(session, [{ index: 1, op: "note", text: "x" }])).session).slice(0, 2), [
    "p1",
    "a1",
  ]);
});

test("no pointer leads behind a compaction that preserves lines", true, pointBack, (session) => {
  assert.deepEqual(sent(session), ["summary", "p2", "a2", "p3", "a3", "p4", "a4"]);
});

test("a pointer into what a compaction kept ends the conversation there", true, (all) => {
  all.push({ type: "last-prompt", leafUuid: all[2].uuid, explicit: true });
}, async (session) => {
  assert.deepEqual([sent(session), sent((await flat(session)).session)], [["summary", "p2"], ["summary", "p2"]]);
  assert.equal(sent((await forkOf(session, pickRepairs(session))).session).length, 7);
});

test("a branch from before a preserving compaction follows what that kept", true, branchOff, async (session) => {
  assert.deepEqual([checkSession(session), sent(session)], [[], ["summary", "p2", "a2", "p4", "a4"]]);
  assert.deepEqual(sent((await flat(session)).session), sent(session));
});

test("a compaction none of whose kept lines is in the file needs no repair", true, (all) => all.slice(4), (session) => {
  assert.deepEqual([checkSession(session).map(({ severity }) => severity), pickRepairs(session)], [["warning"], []]);
});

test("a boundary's logical parent never dangles", false, undefined, async (session) => {
  const logicalParent = ({ path }) => readRecords(path).find(({ subtype }) => subtype).logicalParentUuid;
  assert.equal(logicalParent(await flat(session)), undefined);
  assert.equal(logicalParent(await forkOf(session, [indexOf(session, "p2")])), session.messages[1].id);
});

test("lines that are written again keep their first place in the history", false, (all) => {
  const [boundary, summary] = all.slice(4, 6);
  all.splice(8, 0, all[0], all[1], { ...boundary, uuid: "b2" }, { ...summary, uuid: "s2", parentUuid: "b2" });
  all[12].parentUuid = "s2";
}, (session) => {
  const prompts = currentBranch(session).filter(({ blocks }) => blocks[0]?.kind === "prompt");
  assert.deepEqual(prompts.map(({ blocks }) => blocks[0].text), ["p1", "p2", "p3", "p4"]);
});

test("a fork has none of its source's ties to other sessions", false, (all) => {
  all.push({ type: "continued-in", continuedInSessionId: "other" }, { type: "bridge-session", bridgeSessionId: "cse" });
}, async (session) => {
  for (const { text } of [await flat(session), await forkOf(session, [6])]) {
    assert.doesNotMatch(text, /continued-in|bridge/);
  }
});

test(
  "two instructions that differ in one word both stay",
  false,
  (all) => {
    const rules = "Project rules follow. ".repeat(40);
    for (const name of ["prod-db", "stagedb"]) {
      const attachment = {
        type: "hook_additional_context",
        hookEvent: "SessionStart",
        content: [rules + name + rules],
      };
      all.push({ type: "attachment", uuid: name, parentUuid: all.at(-1).uuid, attachment });
    }
  },
  async (session) =>
    assert.deepEqual(sent((await trimOf(session)).session).join().match(/prod-db|stagedb/g), ["prod-db", "stagedb"]),
);

Deno.test("a large session forgets compacted history, unless the conversation goes back to it", async () => {
  using home = inHome(scratch());
  for (
    const [keepsLastTurn, change, forgotten] of [[true, undefined, 2], [false, pointBack, 0], [
      true,
      branchOff,
      0,
    ]] as const
  ) {
    const { path } = install(home, claude, story(keepsLastTurn), { change });
    // Blank lines take it past 64 MB, and cost little to read.
    Deno.writeTextFileSync(path, `${" ".repeat(2 ** 20)}\n`.repeat(65), { append: true });
    const [whole, partial] = [await readSession(path), await readSession(path, { liveOnly: true })];
    assert.equal(partial.messages.filter(({ type }) => type === FORGOTTEN).length, forgotten);
    assert.deepEqual([sent(partial), checkSession(partial)], [sent(whole), checkSession(whole)]);
    assert.deepEqual(sent((await flat(partial)).session), sent(whole));
  }
});
