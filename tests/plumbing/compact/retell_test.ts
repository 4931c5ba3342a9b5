import assert from "node:assert/strict";
import { readSession } from "../../../mod.ts";
import { changedFiles } from "../../../plumbing/compact/retell.ts";
import { codex } from "../../support/dialects/mod.ts";
import { scratch } from "../../support/scratch.ts";
import { edit, install, turn } from "../../support/story.ts";

Deno.test("every file of a patch counts as changed, and the latest comes last", async () => {
  using home = scratch();
  const steps = [edit("b.ts"), edit("a.ts\n*** Add File: b.ts")];
  const { path } = install(home, codex, [turn("Change both", "Changed.", steps)]);
  assert.deepEqual(changedFiles((await readSession(path)).thread), ["a.ts", "b.ts"]);
});
