import assert from "node:assert/strict";
import { diffSessions, readSession } from "../../../mod.ts";
import { digestOf } from "../../../plumbing/model/text.ts";
import { codex, DIALECTS } from "../../support/dialects/mod.ts";
import { forkOf, indexOf, inHome, sent } from "../../support/forks.ts";
import { scratch } from "../../support/scratch.ts";
import { compaction, install, turn } from "../../support/story.ts";

/** Two texts that differ only where a digest does not look. */
const [ONE, OTHER] = ["prod-db", "stagedb"].map((name) => `Use ${name} ${"and take care ".repeat(100)}`.trim());

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.label ?? dialect.name}: a diff sees a change that keeps a text's length`, async () => {
    using home = inHome(scratch());
    assert.equal(digestOf(ONE), digestOf(OTHER));
    const [origin, changed] = await Promise.all(
      [ONE, OTHER].map((answer) => readSession(install(home, dialect, [turn("which?", answer)]).path)),
    );
    const lost = diffSessions(changed, origin).lost.filter(({ role }) => role === "assistant");
    assert.deepEqual(lost.map(({ index }) => index), [indexOf(origin, ONE)]);
  });
}

Deno.test("of two prompts that look alike, a compaction loses its copy of the one that is deleted", async () => {
  using home = inHome(scratch());
  // The compaction has kept only the earlier one.
  const change = (records) => {
    const { payload } = records.find(({ type }) => type === "compacted");
    payload.replacement_history = payload.replacement_history.filter((item) => !JSON.stringify(item).includes(OTHER));
    delete payload.replacement_history_metadata;
  };
  const story = [turn(ONE, "Yes."), turn(OTHER, "No."), compaction("summary"), turn("go on", "Done.")];
  const session = await readSession(install(home, codex, story, { change }).path);
  assert.doesNotMatch(sent((await forkOf(session, [indexOf(session, ONE)])).session).join(), /prod-db/);
  assert.match(sent((await forkOf(session, [indexOf(session, OTHER)])).session).join(), /prod-db/);
});
