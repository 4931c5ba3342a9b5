import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { claude, codex, DIALECTS, pi } from "../../support/dialects/mod.ts";
import { lacks } from "../../support/lacks.ts";
import { pare, pareJson, pareRecords, succeeded } from "../../support/run_pare.ts";
import { type Scratch, scratch } from "../../support/scratch.ts";
import { install, readRecords, toLines, turn, workingStory } from "../../support/story.ts";

const TWO_TURNS = [turn("First", "One."), turn("Second", "Two.")];
const listed = async (home: Scratch, field: string, args: string[] = [], cwd?: string) =>
  (await pareJson(["list", ...args], { home, cwd })).map((entry) => entry[field]);
/** Changes the folder of the lines from the second prompt on. */
const movingTo = (cwd: string) => (records) => records.map((record, at) => at < 2 ? record : { ...record, cwd });

Deno.test("a session that left its worktree is resumed where it went, and so is its fork", async () => {
  using home = scratch();
  const shop = home.mkdir("shop");
  const { id } = install(home, claude, workingStory(4), {
    cwd: home.join("shop/.claude/worktrees/gone"),
    change: (records) =>
      records.toSpliced(-1, 0, { type: "relocated", relocatedCwd: shop }).map((record) =>
        record === records.at(-1) ? { ...record, cwd: `${shop}/api` } : record
      ),
  });
  await pareJson(["trim", id], { home });
  assert.deepEqual(await listed(home, "cwd"), [shop, shop]);
  assert.doesNotMatch(succeeded(await pare(["resume", id, "--print"], { home })), /gone/);
});

Deno.test("the shell's cd does not move a session, and a moved project does", async () => {
  using home = scratch();
  const [shop, other, moved] = ["shop", "other", "moved"].map((name) => home.mkdir(name));
  const folderAfter = async (cwd: string, last: string) => {
    const { id } = install(home, claude, TWO_TURNS, { cwd, change: movingTo(last) });
    const { cwd: now, first_cwd } = await pareJson(["info", id], { home });
    assert.equal(first_cwd, cwd);
    return now;
  };
  assert.equal(await folderAfter(shop, `${shop}/api`), shop);
  assert.equal(await folderAfter(shop, other), shop);
  assert.equal(await folderAfter(home.join("gone"), moved), moved);
  assert.deepEqual(await listed(home, "first_cwd", ["--here"], moved), [home.join("gone")]);
});

Deno.test("a moved project's sessions follow their renamed folder, before they have a line from there", async () => {
  using home = scratch();
  const now = home.mkdir("new-place/my.shop"), old = home.join("old");
  install(home, claude, TWO_TURNS, { cwd: now, change: (records) => records.map((one) => ({ ...one, cwd: old })) });
  assert.deepEqual(await listed(home, "cwd", ["--here"], now), [now]);
});

Deno.test("codex: a session is under the folder of its latest turn", async () => {
  using home = scratch();
  const now = home.mkdir("now");
  install(home, codex, TWO_TURNS, {
    cwd: home.mkdir("before"),
    change: (records) => void (records.findLast(({ type }) => type === "turn_context").payload.cwd = now),
  });
  assert.deepEqual(await listed(home, "project", ["--here"], now), ["now"]);
  assert.deepEqual(await listed(home, "project", ["--here"], home.join("before")), []);
});

Deno.test("copies that the client does not offer need --all, and leave the id unambiguous", async () => {
  using home = scratch();
  const { path, id } = install(home, claude, TWO_TURNS);
  for (const mark of [".orphaned-1767225600000-ab12cd34", ".sync-conflict-20260601", " (1)"]) {
    Deno.copyFileSync(path, path.replace(/\.jsonl$/, `${mark}.jsonl`));
  }
  assert.deepEqual(await listed(home, "path"), [path]);
  assert.equal((await pareJson(["info", id.slice(0, 8)], { home })).path, path);
  assert.equal((await listed(home, "path", ["--all"])).length, 4);
});

Deno.test("pi: the user's and the project's sessionDir are listed beside the usual folder", async () => {
  using home = scratch();
  for (const folder of ["elsewhere", "shop/.pi/kept"]) {
    const { path } = install(home, pi, [turn(folder, "Done.")]);
    Deno.renameSync(path, `${home.mkdir(folder)}/${path.split("/").at(-1)}`);
  }
  install(home, pi, [turn("usual", "Done.")]);
  home.write("elsewhere/data.jsonl", "{}\n");
  home.write(".pi/agent/settings.json", '{"sessionDir": "~/elsewhere"}');
  home.write("shop/.pi/settings.json", '{"sessionDir": ".pi/kept"}');
  const titles = await listed(home, "title", ["--all"], home.mkdir("shop/api"));
  assert.deepEqual(titles.sort(), ["elsewhere", "shop/.pi/kept", "usual"]);
});

const REMINDER = "<system-reminder>\nA task was started.\n</system-reminder>";
for (
  const [dialect, prompt] of [
    [claude, `${REMINDER}\n\nFix the <div>`],
    [claude, `<ide_selection>a</ide_selection>${REMINDER}Fix the <div>\n${REMINDER}`],
    [codex, "# Context from my IDE setup:\n\n## Open tabs:\n- a.ts\n\n## My request for Codex:\nFix the <div>\n"],
    [codex, "\n# Files mentioned by the user:\n\n## a: /w/a\n\n## My request:\nFix the <div>"],
    [pi, '<file name="/w/a.html">\n<div></div>\n</file>\nFix the <div>'],
  ] as const
) {
  Deno.test(`${dialect.name}: a session and its fork are titled by the request in ${prompt.trim().slice(0, 16)}`, async () => {
    using home = scratch();
    const { id } = install(home, dialect, [turn(prompt, "Fixed."), ...workingStory(4)]);
    await pareJson(["trim", id], { home });
    const titles = (await listed(home, "title")).map((title) => title.replace(/ · \w{4}$/, ""));
    assert.deepEqual(titles.sort(), ["Fix the <div>", "[trimmed] Fix the <div>"]);
  });
}

for (
  const [dialect, named] of [
    [claude, (name: string) => ({ type: "custom-title", customTitle: name })],
    [claude, (name: string) => ({ type: "ai-title", aiTitle: name })],
    [pi, (name: string) => ({ type: "session_info", id: name, parentId: null, name })],
  ] as const
) {
  Deno.test(`${dialect.name}: the latest ${named("").type} counts, however far it is from either end`, async () => {
    using home = scratch();
    install(home, dialect, workingStory(120), {
      change: (records) => records.toSpliced(400, 0, named("Renamed")).toSpliced(200, 0, named("Earlier")),
    });
    assert.deepEqual(await listed(home, "title"), ["Renamed"]);
    assert.equal((await pareJson(["search", "renamed"], { home })).length, 1);
  });
}

Deno.test("a session in a form that no client reads gets its cause named, by path, by id and in a listing", async () => {
  using home = scratch();
  const { path, id } = install(home, claude, TWO_TURNS), records = readRecords(path), text = toLines(records);
  for (
    const [content, cause] of [
      [Buffer.from(`\ufeff${text}`, "utf16le"), /is UTF-16/],
      [gzipSync(text), /is compressed with gzip/],
      [records.map((record) => JSON.stringify(record, null, 2)).join("\n"), /is pretty-printed/],
      [JSON.stringify(records), /is one JSON array/],
    ] as const
  ) {
    home.write(path.slice(home.path.length), content);
    const runs = await Promise.all([["info", path], ["trim", id], ["list"]].map((args) => pare(args, { home })));
    assert.deepEqual(runs.map(({ code }) => code), [1, 1, 0]);
    for (const { stderr } of runs) assert.match(stderr, cause);
  }
});

Deno.test("cat-msg prints the messages of several sessions, in the order of its input", async () => {
  using home = scratch();
  const paths = DIALECTS.map((dialect) => install(home, dialect, [turn(dialect.name, "Done.")]).path);
  const blocks = await Promise.all(paths.map((path) => pareRecords(["ls-blocks", path], { home })));
  const stdin = ["prompt", "answer"].flatMap((wanted) => blocks.flat().filter(({ kind }) => kind === wanted));
  const texts = (await pareRecords(["cat-msg"], { home, stdin })).map(({ text }) => text);
  assert.deepEqual(texts, [...DIALECTS.map(({ name }) => name), ...DIALECTS.map(() => "Done.")]);
});

for (const dialect of DIALECTS) {
  Deno.test({
    name: `${dialect.name}: a backslash in a folder's name stays, through listing, trimming and recall`,
    ignore: lacks("any character in a file name"),
    async fn() {
      using outer = scratch();
      const cwd = outer.mkdir("work\\shop"), home = outer.mkdir("CORP\\ann");
      const inHome = { ...dialect, path: (setting) => `CORP\\ann/${dialect.path(setting)}` };
      const { id } = install(outer, inHome, workingStory(4), { cwd });
      assert.deepEqual((await pareJson(["list", "--here"], { home, cwd })).map((entry) => entry.session_id), [id]);
      const { new_path } = await pareJson(["trim"], { home, cwd });
      assert(new_path.startsWith(`${home}/`));
      assert.match(succeeded(await pare(["recall", "--find", "readRows0"], { home, cwd })), /readRows0/);
      assert.deepEqual(outer.files().filter((file) => !file.startsWith("CORP\\ann/")), []);
    },
  });
}

Deno.test("Claude Code's default folder is never named: the variable is taken away", async () => {
  using home = scratch();
  const { path } = install(home, claude, TWO_TURNS),
    unset = /env -u CLAUDE_CONFIG_DIR claude|set CLAUDE_CONFIG_DIR=\|.* claude/;
  const command = async (folder: string) =>
    succeeded(await pare(["resume", path, "--print"], { home, env: { CLAUDE_CONFIG_DIR: folder } }));
  assert.match(await command(home.mkdir("work")), unset);
  assert.match(await command(home.join(".claude/")), unset);
  // A user who always names it has their servers inside it.
  home.write(".claude/.claude.json", "{}");
  assert.doesNotMatch(await command(home.join(".claude")), /CLAUDE_CONFIG_DIR/);
});

Deno.test({
  name: "a link to Claude Code's default folder is that folder, and the client starts without the variable",
  ignore: lacks("symbolic links"),
  async fn() {
    using home = scratch();
    const { path } = install(home, claude, TWO_TURNS);
    Deno.symlinkSync(home.join(".claude"), home.join("link"));
    home.write("bin/claude", '#!/bin/sh\necho "${CLAUDE_CONFIG_DIR-unset}"\n', { mode: 0o755 });
    const env = { CLAUDE_CONFIG_DIR: home.mkdir("work"), PATH: `${home.join("bin")}:/usr/bin:/bin` };
    assert.equal(succeeded(await pare(["resume", path.replace("/.claude/", "/link/")], { home, env })), "unset\n");
  },
});

Deno.test("cursor: an edit of a side-car is numbered", async () => {
  using home = scratch();
  const say = (role: string, text: string) => ({ role, message: { content: [{ type: "text", text }] } });
  let path = home.write(
    "chat.jsonl",
    toLines([1, 2, 3, 4].flatMap((n) => [say("user", `Q${n}`), say("assistant", `A${n}`)])),
  );
  for (const name of ["chat.excised.jsonl", "chat.2.excised.jsonl", "chat.3.excised.jsonl"]) {
    path = (await pareJson(["delete", path, "--from-bottom", "2"], { home })).new_path;
    assert.equal(path, home.join(name));
  }
});
