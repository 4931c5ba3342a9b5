import assert from "node:assert/strict";
import { SUMMARIES } from "../../../porcelain/cli/routes.ts";
import { claude, pi } from "../../support/dialects/mod.ts";
import { pare, pareJson, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { install, turn } from "../../support/story.ts";

Deno.test("flags may stand before the command", async () => {
  using home = scratch();
  for (const dialect of [claude, pi]) install(home, dialect, [turn("Fix it", "Done.")]);
  const entries = await pareJson(["--tool", "pi", "--json", "list"], { home });
  assert.deepEqual(entries.map(({ agent }) => agent), ["pi"]);
});

Deno.test("a flag is suggested only if it is much like the one that was typed", async () => {
  assert.match((await pare(["read", "--folow"])).stderr, /did you mean --follow/);
  assert.match((await pare(["read", "--json"])).stderr, /there is no flag --json\n/);
});

Deno.test("a flag that is given wrongly is refused by name", async () => {
  const refusals = [
    [["cut", "1", "--yes=false"], /--yes takes no value/],
    [["trim", "--keep"], /--keep needs a value/],
    [["trim", "--keep", "1", "--keep=2"], /--keep is given twice/],
    [["trim", "--keep=few"], /--keep: "few" is not a whole number/],
    [["info", "--", "--json"], /no session matches "--json"/],
  ] as const;
  for (const [words, complaint] of refusals) assert.match((await pare(words)).stderr, complaint);
});

Deno.test("the help shows about fifteen commands, and --all the rest", async () => {
  const namesIn = async (...args) => succeeded(await pare(args)).match(/(?<=^ {2})(?!pare)[a-z-]+/gm);
  const main = await namesIn("--help"), all = await namesIn("help", "--all");
  assert(main.length >= 13 && main.length <= 16, main.join());
  assert.deepEqual(all, [...SUMMARIES.keys()]);
  assert.deepEqual(await namesIn("--help", "--all"), all);
});

Deno.test("a task that is no command's name leads to the command that does it", async () => {
  const { code, stderr } = await pare(["share", "1e0a84da"]);
  assert.equal(code, 1);
  assert.match(stderr, /no command `share`[^]*pare read --html/);
});
