import assert from "node:assert/strict";
import { parseTime } from "../../../porcelain/listing/parse_time.ts";
import { claude, codex, DIALECTS } from "../../support/dialects/mod.ts";
import { pare, pareJson, pareRecords } from "../../support/run_pare.ts";
import { type Scratch, scratch } from "../../support/scratch.ts";
import { bash, edit, install, read, turn } from "../../support/story.ts";

const titles = async (home: Scratch, args: string[], cwd?: string) =>
  (await pareJson(args, { home, cwd })).map(({ title }) => title).sort();

Deno.test("a time is a date, a moment, a day's name or an age, and a day runs to its end", () => {
  const now = new Date(2026, 5, 10, 15), start = (text: string) => parseTime(text, "start", now);
  const after = (text: string) => new Date(parseTime(text, "end", now).getTime() + 1);
  assert.deepEqual([start("2026-06-01"), after("2026-06-01")], [new Date(2026, 5, 1), new Date(2026, 5, 2)]);
  assert.deepEqual([start("2026-12"), after("2026-12")], [new Date(2026, 11, 1), new Date(2027, 0, 1)]);
  assert.deepEqual([start("Yesterday"), after("today")], [new Date(2026, 5, 9), new Date(2026, 5, 11)]);
  assert.deepEqual([start("3h"), start("2 days ago")], [new Date(2026, 5, 10, 12), new Date(2026, 5, 8, 15)]);
  assert.deepEqual(start("2026-06-01 14:30"), new Date(2026, 5, 1, 14, 30));
  assert.deepEqual(start("2026-06-01T14:30:00+02:00"), new Date("2026-06-01T12:30Z"));
  for (const bad of ["", "5", "soon", "2026-02-30", "2026-13", "2026-06-01T25:00", "3 parsecs", "9999999y"]) {
    assert.throws(() => start(bad), /is not a time/, bad);
  }
});

Deno.test("--since and --until go by the transcript's times, not by when its file was copied", async () => {
  using home = scratch();
  for (const day of [1, 2, 3]) {
    install(home, DIALECTS[day - 1], [turn(`day ${day}`, "Done.")], { start: Date.UTC(2026, 5, day, 9) });
  }
  assert.deepEqual(await titles(home, ["list", "--since", "2026-06-02"]), ["day 2", "day 3"]);
  assert.deepEqual(await titles(home, ["list", "--until", "2026-06-02"]), ["day 1", "day 2"]);
  assert.deepEqual(await titles(home, ["search", "done", "--since", "2026-06-02", "--until", "2026-06-02"]), ["day 2"]);
  assert.match((await pare(["list", "--since", "1d", "--until", "2d"])).stderr, /--since is later than --until/);
});

Deno.test("--branch and search know a branch that a session only passed through", async () => {
  using home = scratch();
  const story = [turn("passing", "One."), turn("b", "Two."), turn("c", "Three.")];
  install(home, claude, story, { change: (records) => void (records[3].gitBranch = "fix/rounding") });
  install(home, claude, [turn("longer", "One.")], {
    change: (records) => void (records[0].gitBranch = "fix/rounding-2"),
  });
  install(home, claude, [turn("talking", "Try fix/rounding.")]);
  assert.deepEqual(await titles(home, ["list", "--branch", "fix/rounding"]), ["passing"]);
  assert.deepEqual(await titles(home, ["search", "rounding"]), ["longer", "passing", "talking"]);
  assert.deepEqual(await titles(home, ["search", "three", "--branch", "main"]), ["passing"]);
});

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.name}: --file keeps the sessions that changed it, not those that read it or another`, async () => {
    using home = scratch();
    const cwd = home.mkdir("shop"),
      add = (title: string, step, folder = cwd) =>
        install(home, dialect, [turn(title, "Done.", [step])], { cwd: folder });
    home.write("shop/src/cart.ts", "");
    add("relative", edit("src/cart.ts"));
    add("absolute", edit(`${cwd}/src/cart.ts`));
    add("elsewhere", edit("src/cart.ts"), home.mkdir("blog"));
    add("longer name", edit("src/old_cart.ts"));
    add("read", read("src/cart.ts", "text"));
    add("named", bash("wc src/cart.ts", "1 src/cart.ts"));
    assert.deepEqual(await titles(home, ["list", "--file", "src/cart.ts"], cwd), ["absolute", "relative"]);
    assert.deepEqual(await titles(home, ["search", "done", "--file", "cart.ts"]), [
      "absolute",
      "elsewhere",
      "relative",
    ]);
  });

  Deno.test(`${dialect.name}: turns and blocks have the time of their message`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, [turn("a", "b", [bash("ls", "c")]), turn("d", "e")]);
    const [messages, turns, blocks] = await Promise.all(
      ["cat-msg", "ls-turns", "ls-blocks"].map((name) => pareRecords([name, path], { home })),
    );
    for (const { timestamp, index, anchor_idx } of [...turns, ...blocks]) {
      assert.match(timestamp, /^2026-06-01T/);
      assert.equal(timestamp, messages[index ?? anchor_idx].timestamp);
    }
  });
}

Deno.test("--file passes over an edit that failed, and sees every file of a patch, in any worktree", async () => {
  using home = scratch();
  const cwd = home.mkdir("shop");
  home.write("shop/.git/worktrees/fix/gitdir", `${home.mkdir("fix")}/.git\n`);
  install(home, claude, [turn("refused", "No.", [{ ...edit("cart.ts"), failed: true }])], { cwd });
  install(home, claude, [turn("worktree", "Done.", [edit("cart.ts")])], { cwd: home.join("fix") });
  install(home, codex, [turn("patch", "Done.", [edit("first.ts\n@@\n-a\n+b\n*** Add File: cart.ts")])], { cwd });
  assert.deepEqual(await titles(home, ["list", "--file", "./cart.ts"], cwd), ["patch", "worktree"]);
});
