import assert from "node:assert/strict";
import { claude, codex, DIALECTS, pi } from "../../support/dialects/mod.ts";
import { lacks } from "../../support/lacks.ts";
import { pare, pareJson, pareRecords, succeeded } from "../../support/run_pare.ts";
import { type Scratch, scratch } from "../../support/scratch.ts";
import { bash, install, listing, readRecords, toLines, turn, workingStory } from "../../support/story.ts";

const titles = async (home: Scratch, args: string[] = [], cwd?: string) =>
  (await pareJson(["list", ...args], { home, cwd })).map(({ title }: { title: string }) => title);

/** Installs a session of one prompt, last changed on this day of June 2026. */
function asked(home: Scratch, prompt: string, day: number, cwd = home.path, dialect = claude) {
  const session = install(home, dialect, [turn(prompt, "Done.")], { cwd }), time = new Date(Date.UTC(2026, 5, day, 14));
  Deno.utimeSync(session.path, time, time);
  return session;
}

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.name}: an entry has the first and last prompt, even behind much tool traffic`, async () => {
    using home = scratch();
    const steps = Array.from({ length: 60 }, (_, n) => bash(`make ${n}`, listing("rows", 40 * n)));
    const story = [
      turn("Fix the build\nIt fails.", "Fixed.", steps),
      turn("Middle", "Yes."),
      turn("Ship it", "Done.", steps),
    ];
    const { path, id } = install(home, dialect, story), [entry, ...others] = await pareJson(["list"], { home });
    assert.deepEqual(others, []);
    assert.deepEqual(
      [entry.agent, entry.session_id, entry.path, entry.size, entry.cwd, entry.is_fork, entry.fork_origin],
      [dialect.name, id, path, Deno.statSync(path).size, home.path, false, null],
    );
    assert.deepEqual([entry.title, entry.first_prompt, entry.last_prompt], [
      "Fix the build",
      "Fix the build\nIt fails.",
      "Ship it",
    ]);
    const times = readRecords(path).flatMap(({ timestamp }) => timestamp ?? []);
    assert.deepEqual([entry.started, entry.last_active], [times[0], times.at(-1)]);
    assert.deepEqual(await pareRecords(["ls-sessions"], { home }), [entry]);
  });

  Deno.test(`${dialect.name}: a first and a last line of megabytes are read`, async () => {
    using home = scratch();
    const long = `\n${"word, ".repeat(600_000)}`;
    install(home, dialect, [turn(`First${long}`, "One."), turn(`Last${long}`, long)]);
    const [entry] = await pareJson(["list"], { home });
    assert.deepEqual([entry.title, entry.last_prompt.slice(0, 9), entry.last_prompt.length], [
      "First",
      "Last\nword",
      20_000,
    ]);
  });

  Deno.test(`${dialect.name}: a fork of a fork names its origin, and is marked as edited once`, async () => {
    using home = scratch();
    const { id } = install(home, dialect, workingStory(4));
    const cut = async (id: string) => (await pareJson(["delete", id, "--from-bottom", "3"], { home })).new_session_id;
    const first = await cut(id), second = await cut(first);
    const entry = (await pareJson(["list"], { home })).find(({ session_id }: { session_id: string }) =>
      session_id === second
    );
    assert.deepEqual([entry.is_fork, entry.fork_origin], [true, first]);
    assert.match(entry.title, /^\[cut\] prompt 0/);
  });

  Deno.test(`${dialect.name}: a session's messages are numbered as cut numbers them`, async () => {
    using home = scratch();
    const { id } = install(home, dialect, workingStory(2)), messages = await pareJson(["list", id], { home });
    assert.deepEqual(
      messages.map(({ number }: { number: number }) => number),
      messages.map((_: unknown, at: number) => at + 1),
    );
    const { number, index } = messages.find(({ text }: { text: string }) => text === "answer 0");
    assert.deepEqual((await pareJson(["cut", `${number}`, id, "--dry-run"], { home })).requested, [index]);
    assert.match(
      succeeded(await pare(["list", id], { home })),
      new RegExp(`^ *${number} +@${index} +assistant .* answer 0$`, "m"),
    );
  });
}

Deno.test("every agent's sessions are listed latest first, and flags narrow them", async () => {
  using home = scratch();
  asked(home, "oldest", 1, "/src/Shop", pi);
  asked(home, "newest", 3, "/src/blog", codex);
  asked(home, "between", 2, "/src/Shop");
  assert.deepEqual(await titles(home), ["newest", "between", "oldest"]);
  assert.deepEqual(await titles(home, ["--limit", "2"]), ["newest", "between"]);
  assert.deepEqual(await titles(home, ["--project", "shop", "--limit", "1"]), ["between"]);
  assert.deepEqual(await titles(home, ["--tool", "pi"]), ["oldest"]);
});

Deno.test("hundreds of sessions, which two threads share, all keep their place", async () => {
  using home = scratch();
  const prompts = Array.from({ length: 400 }, (_, n) => `task ${n}`);
  prompts.forEach((prompt, n) => asked(home, prompt, -n, home.path, DIALECTS[n % 3]));
  assert.deepEqual(await titles(home), prompts);
  assert.equal((await pareJson(["search", "--content", "task"], { home })).length, 400);
});

Deno.test("the agent's own title wins, and a command is a prompt only if a model answers it", async () => {
  using home = scratch();
  const command = (name: string) => `<command-name>/${name}</command-name><command-args>12</command-args>`;
  const setUp = Array.from(
    { length: 300 },
    () => ({ prompt: `<system-reminder>${"x".repeat(900)}</system-reminder>`, responses: [] }),
  );
  install(home, claude, [
    { prompt: command("model"), responses: [] },
    ...setUp,
    turn(command("review"), "Fine."),
    turn("Thanks", "OK."),
  ], {
    change: (
      records,
    ) => [...records, { type: "custom-title", customTitle: "Mine" }, { type: "ai-title", aiTitle: "Made up" }],
  });
  const [entry] = await pareJson(["list"], { home });
  assert.deepEqual([entry.title, entry.first_prompt, entry.last_prompt], ["Mine", "/review 12", "Thanks"]);
});

Deno.test("cc-session's forks are marked too", async () => {
  using home = scratch();
  install(home, claude, [turn("Fix it", "Done.")], {
    change: (records) => [{ type: "cc-session-fork", origin: "abc" }, ...records],
  });
  const [entry] = await pareJson(["list"], { home });
  assert.deepEqual([entry.title, entry.is_fork, entry.fork_origin], ["[edited] Fix it", true, "abc"]);
});

Deno.test("subagents' and empty sessions need --all, and an unreadable file spoils nothing", async () => {
  using home = scratch();
  const { path } = asked(home, "real", 1), folder = path.slice(home.path.length, path.lastIndexOf("/"));
  home.write(`${folder}/agent-1.jsonl`, toLines(readRecords(path).map((record) => ({ ...record, isSidechain: true }))));
  home.write(`${folder}/empty.jsonl`, "");
  home.write(`${folder}/binary.jsonl`, new Uint8Array(5000).fill(0xff));
  assert.deepEqual(await titles(home), ["real"]);
  assert.deepEqual((await titles(home, ["--all"])).sort(), ["(untitled)", "(untitled)", "real", "real"]);
});

Deno.test("a broken link is left out, and named", { ignore: lacks("symbolic links") }, async () => {
  using home = scratch();
  Deno.symlinkSync(home.join("nowhere"), asked(home, "real", 1).path.replace(/[^/]+$/, "dangling.jsonl"));
  assert.deepEqual(await titles(home, ["--all"]), ["real"]);
  assert.match((await pare(["list"], { home })).stderr, /left out 1 file: cannot read .*dangling\.jsonl/);
});

Deno.test("a BOM, CRLF, blank lines, spacing and key order change no entry", async () => {
  using home = scratch();
  const { path } = install(home, claude, workingStory(3)),
    entry = async () => ({ ...(await pareJson(["list"], { home }))[0], size: 0, modified: "" });
  const clean = await entry(),
    reversed = readRecords(path).map((record) => Object.fromEntries(Object.entries(record).reverse()));
  Deno.writeTextFileSync(
    path,
    `\ufeff${reversed.map((record) => JSON.stringify(record, null, 1).replaceAll("\n", "")).join("\r\n\r\n")}`,
  );
  assert.deepEqual(await entry(), clean);
});

Deno.test("--here keeps this project's folders and its worktrees", async () => {
  using home = scratch();
  home.write("shop/.git/worktrees/fix/gitdir", `${home.join("fix/.git")}\n`);
  ["shop", "shop/api", "fix", "shop-two", "."].forEach((folder, n) => asked(home, folder, 9 - n, home.mkdir(folder)));
  assert.deepEqual(await titles(home, ["--here"], home.join("shop/api")), ["shop", "shop/api", "fix"]);
  assert.match(succeeded(await pare(["list", "--here"], { home, cwd: home.join("shop") })), /^ +api · main · 09:00$/m);
});

Deno.test("a person sees days, and nothing that a terminal would obey", async () => {
  using home = scratch();
  const { id } = asked(home, "\x1b[2J\x1b]0;owned\x07Fix\x9b 漢字\u202e", 1, home.join("shop"));
  const [day, ...lines] = succeeded(await pare(["list"], { home })).split("\n");
  assert.match(day, /^Monday 1 June/);
  assert.deepEqual(lines, [`  ✻ ${id.slice(0, 8)}  Fix 漢字`, "              ~/shop · main · 09:00", ""]);
});
