import assert from "node:assert/strict";
import { claude } from "../../support/dialects/mod.ts";
import { pare } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { install, turn } from "../../support/story.ts";

Deno.test("a slip on the command line is answered with what was meant", async () => {
  using home = scratch();
  const slips = [
    ["1e0a84da trim", /comes before the session: pare trim 1e0a84da/],
    ["1e0a84da", /pare read 1e0a84da/],
    ["find bug", /did you mean `search`/],
    ["read --md", /did you mean --markdown/],
    ["trim --dry", /did you mean --dry-run/],
    ["read --id", /no flag --id\nread takes --turn, .*--html/],
    ["read --html -o page.html", /> FILE/],
    ["read 1e0a84da @436", /--at 436/],
    ["read 1e0a84da 7-9", /--turn 7-9/],
    ["handoff codex 1e0a84da", /did you mean --to codex/],
    ["undo 1e0a84da", /the last edit[^]*pare rollback/],
    ["read rounding", /pare search WORDS/],
  ] as const;
  for (const [line, answer] of slips) {
    const { code, stderr } = await pare(line.split(" "), { home });
    assert.equal(code, 1, line);
    assert.match(stderr, answer);
  }
});

Deno.test("an ambiguous id is answered with the sessions' titles", async () => {
  using home = scratch();
  install(home, claude, [turn("Fix the login", "Done.")], { id: "aaaa1111-0000-4000-8000-000000000001" });
  install(home, claude, [turn("Round the prices", "Done.")], { id: "aaaa2222-0000-4000-8000-000000000002" });
  for (const name of ["read", "rm"]) {
    const { stderr } = await pare([name, "aaaa"], { home });
    assert.match(stderr, /aaaa1111.* Fix the login/);
    assert.match(stderr, /aaaa2222.* Round the prices/);
  }
});

Deno.test("a second turn after a space is not taken for a message in silence", async () => {
  using home = scratch();
  const { id } = install(home, claude, [turn("one", "ok"), turn("two", "ok"), turn("three", "ok")]);
  assert.match((await pare(["cut", id, "--turn", "1", "2", "-n"], { home })).stderr, /write --turn 1,2/);
});
