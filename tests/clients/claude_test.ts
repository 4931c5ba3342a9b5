import assert from "node:assert/strict";
import { CLAUDE_DAMAGE, installDamaged, SAID } from "../support/claude_damage.ts";
import { referencesIn } from "../support/forks.ts";
import { pare, pareJson, pareRecords, shell, succeeded } from "../support/run_pare.ts";
import { scratch } from "../support/scratch.ts";
import { compare, comparer, Lab, replay, textsOf, withClients } from "./harness/mod.ts";

withClients("Claude Code resumes a trimmed session, and what was folded can be recalled", async () => {
  using lab = new Lab("claude", { bindThinking: true });
  const source = await lab.record([
    "one do:huge=3000 with:think",
    "two do:parallel do:read do:edit with:think",
    "three do:bash with:usage=150000",
  ]);
  const { new_path } = await pareJson(["trim", source, "--keep", "1"], lab);
  const { before, after, faults, promptsLost, answersLost } = await compare(source, new_path, { bindThinking: true });
  assert.deepEqual([...faults, ...promptsLost, ...answersLost], []);
  assert(before.text.includes("\n1500\n") && !/\b1500\b/.test(after.text));
  assert.equal(textsOf(after, "call").filter((call) => !call.includes("pare recall")).length, 1);
  assert.match(succeeded(await pare(["recall", referencesIn(after.text)[0]], lab)), /seq 1 3000[^]*\n2999\n/);
  assert.deepEqual((await lab.resume(new_path)).errors, []);
});

withClients("Claude Code sends every other turn, and the summary, after any one is dropped", async () => {
  using lab = new Lab("claude");
  const source = await lab.record([
    "zero do:bash",
    "/compact",
    "one do:parallel with:think",
    "two do:fail with:think",
    "goodbye",
  ]);
  const compareWith = await comparer(source, { bindThinking: true });
  for (const turn of (await pareRecords(["ls-turns", source], lab)).slice(1)) {
    const fork = JSON.parse(
      succeeded(await shell("pare pair-closure | pare relink | pare write-fork", { home: lab.home, stdin: [turn] })),
    );
    const { after, faults, promptsLost } = await compareWith(fork.new_path);
    assert.deepEqual([faults, promptsLost.map((text) => text.trim())], [[], [turn.preview]]);
    assert.match(after.text, /SUMMARY/);
  }
});

withClients(
  "Claude Code accepts the fork of a cut through parallel calls, and of a cut of the first prompt",
  async () => {
    using lab = new Lab("claude");
    const source = await lab.record(["one do:parallel with:think", "two do:bash"]),
      compareWith = await comparer(source, { bindThinking: true });
    for (const range of ["1", "4", "5-6", "2-4,10"]) {
      const { new_path } = await pareJson(["cut", range, source, "--yes", "--force"], lab);
      assert.deepEqual((await compareWith(new_path)).faults, [], range);
    }
  },
);

withClients("Claude Code sends the whole conversation after each kind of damage is repaired", async () => {
  using home = scratch();
  for (const shape of Object.keys(CLAUDE_DAMAGE)) {
    const { errors, text, compactedFirst } = await replay(
      (await pareJson(["repair", installDamaged(home, shape)], { home })).new_path,
    );
    assert.deepEqual([errors, compactedFirst, SAID.filter((said) => !text.includes(said))], [[], false, []], shape);
  }
});
