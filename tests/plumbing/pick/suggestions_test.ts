import assert from "node:assert/strict";
import { contextTokens } from "../../../plumbing/model/context_tokens.ts";
import { conversationOf, messageText } from "../../../plumbing/model/describe_message.ts";
import { savings } from "../../../plumbing/pick/suggest/savings.ts";
import { suggestions } from "../../../plumbing/pick/suggest/suggestions.ts";
import { readSession } from "../../../plumbing/read/read_session.ts";
import { buildFork } from "../../../plumbing/fork/build_fork.ts";
import { completePlan } from "../../../plumbing/plan/complete_plan.ts";
import { pairClosure } from "../../../plumbing/plan/pair_closure.ts";
import { ALL_DIALECTS, claude } from "../../support/dialects/mod.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, compaction, edit, install, listing, read, turn } from "../../support/story.ts";

const sessionOf = (dialect, story) => readSession(install(scratch(), dialect, story).path);

/** The texts of the messages on which a trigger fires, best first. */
async function fired(dialect, story, trigger) {
  const session = await sessionOf(dialect, story);
  return suggestions(session).filter(({ triggers }) => triggers.some(({ id }) => id === trigger))
    .map(({ message }) => messageText(session, message));
}

for (const dialect of ALL_DIALECTS) {
  Deno.test(`${dialect.label ?? dialect.name}: a heavy result is suggested with its call, and a heavy prompt is not`, async () => {
    const story = [turn(listing("pasted", 300), "Read.", [read("a.ts", listing("big", 300)), read("b.ts", "small")])];
    const session = await sessionOf(dialect, story), [only, ...others] = suggestions(session);
    assert.deepEqual(others, []);
    assert.equal(only.triggers[0].id, "high_token_cost");
    assert.deepEqual(only.selection.flatMap(({ blocks }) => blocks.map(({ kind }) => kind)), ["call", "result"]);
    assert.equal(conversationOf(session)[only.number - 1], only.message);
  });

  Deno.test(`${dialect.label ?? dialect.name}: a result that the agent has not answered yet ranks below an older, lighter one`, async () => {
    const working = { prompt: "Go on", responses: [{ steps: [read("new.ts", listing("fresh", 600))] }] };
    const story = [turn("Look", "Seen.", [read("old.ts", listing("stale", 200))]), working];
    const texts = await fired(dialect, story, "high_token_cost");
    assert.deepEqual(texts.map((text) => /stale|fresh/.exec(text)?.[0]), ["stale", "fresh"]);
  });

  Deno.test(`${dialect.label ?? dialect.name}: three edits in a row to one file fire, and edits that alternate do not`, async () => {
    const edits = (...files) => [turn("Fix it", "Done.", files.map((file) => edit(file)))];
    assert.equal((await fired(dialect, edits("a.ts", "a.ts", "a.ts", "b.ts"), "repeated_file_edit")).length, 3);
    assert.deepEqual(await fired(dialect, edits("a.ts", "a.ts", "b.ts", "a.ts"), "repeated_file_edit"), []);
  });

  Deno.test(`${dialect.label ?? dialect.name}: a correction marks the reply before it and the call that failed`, async () => {
    const detour = turn("Build it", "I deleted the tests.", [bash("ls", "ok"), bash("make broken", "boom", true)]);
    const story = [detour, turn("No, that's wrong.", "Restored.")];
    assert.deepEqual(await fired(dialect, story, "user_correction_follows_up"), ["I deleted the tests."]);
    const [call, ...others] = await fired(dialect, story, "tool_use_error_then_correction");
    assert.match(call, /make broken/);
    assert.deepEqual(others, []);
    assert.deepEqual(suggestions(await sessionOf(dialect, [detour, turn("Thanks.", "Welcome.")])), []);
  });

  Deno.test(`${dialect.label ?? dialect.name}: five answers in a row are a drift, and four are not`, async () => {
    const talk = (
      length,
    ) => [{ prompt: "Think", responses: Array.from({ length }, (_, n) => ({ text: `idea ${n}` })) }];
    assert.equal((await fired(dialect, talk(5), "long_drift_no_tool_calls")).length, 5);
    assert.deepEqual(await fired(dialect, talk(4), "long_drift_no_tool_calls"), []);
  });

  Deno.test(`${dialect.label ?? dialect.name}: compacted messages are not suggested, and a summary corrects nothing`, async () => {
    const story = [
      turn("Look", "Seen.", [read("a.ts", listing("big", 300))]),
      compaction("No, that's wrong."),
      turn("Go on", "Done."),
    ];
    assert.deepEqual(suggestions(await sessionOf(dialect, story)), []);
  });

  Deno.test(`${dialect.label ?? dialect.name}: the saving of every single cut is that of its fork, thinking included`, async () => {
    const story = [0, 1, 2].map((n) => ({
      prompt: `prompt ${n}`,
      responses: [
        { thinking: listing(`plan${n}`, 5), text: "Looking.", steps: [read("a.ts", listing("a")), bash("ls", "ok")] },
        { thinking: listing(`conclude${n}`, 9), text: `answer ${n}` },
      ],
    }));
    const session = await sessionOf(dialect, story), saves = savings(session);
    for (const message of conversationOf(session).slice(1).filter(({ live }) => live)) {
      const { plan } = completePlan(session, pairClosure(session, [message.index], { scope: "pair" }));
      const fork = buildFork(session, plan).session;
      const saved = contextTokens(session, session.thread) - contextTokens(fork, fork.thread);
      assert.equal(saves([message]).total, saved, `message ${message.index}`);
    }
  });
}

Deno.test("a correction phrase in an injected message is no correction", async () => {
  const story = [
    turn("Build it", "Built."),
    turn("<system-reminder>That's wrong, start over.</system-reminder>", "Ok."),
  ];
  assert.deepEqual(suggestions(await sessionOf(claude, story)), []);
});
