import assert from "node:assert/strict";
import { pickRepairs, readSession } from "../../../mod.ts";
import { entryOf } from "../../../plumbing/find/ls_sessions.ts";
import { sessionFileAt } from "../../../plumbing/read/read_session.ts";
import { ALL_DIALECTS, claude } from "../../support/dialects/mod.ts";
import { forkOf, indexOf, inHome, trimOf } from "../../support/forks.ts";
import { scratch } from "../../support/scratch.ts";
import { install, workingStory } from "../../support/story.ts";

const titleOf = async ({ path }) => (await entryOf(sessionFileAt(path))).title.replace(/ · \w{4}$/, "");

for (const dialect of ALL_DIALECTS) {
  Deno.test(`${dialect.label ?? dialect.name}: a fork's title says all that was done to it, each thing once`, async () => {
    using home = inHome(scratch());
    const source = await readSession(install(home, dialect, workingStory(8)).path), name = await titleOf(source);
    const cut = await forkOf(source, [indexOf(source, "prompt 2")]), trimmed = await trimOf(cut.session);
    const again = await forkOf(trimmed.session, [indexOf(trimmed.session, "prompt 3")]);
    const titles = await Promise.all([cut, trimmed, again].map(titleOf));
    assert.deepEqual(titles, [`[cut] ${name}`, `[cut, trimmed] ${name}`, `[cut, trimmed] ${name}`]);
  });
}

Deno.test("a repair says so", async () => {
  using home = inHome(scratch());
  const source = await readSession(install(home, claude, workingStory(2), { change: (all) => [...all, "torn"] }).path);
  assert.equal(await titleOf(await forkOf(source, pickRepairs(source))), "[repaired] prompt 0");
});

for (const [old, title] of [["Fix it", "[trimmed] Fix it"], ["From Codex: Fix it", "[from Codex, trimmed] Fix it"]]) {
  Deno.test(`the former title "[edited] ${old}" is understood`, async () => {
    using home = inHome(scratch());
    const change = (all) => void all.push({ type: "custom-title", customTitle: `[edited] ${old} · 1a2b` });
    assert.equal(
      await titleOf(await trimOf(await readSession(install(home, claude, workingStory(8), { change }).path))),
      title,
    );
  });
}
