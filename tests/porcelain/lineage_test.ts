import assert from "node:assert/strict";
import { cleanUp, forget, trim } from "../plumbing/recall/setup.ts";
import { claude, codex, DIALECTS, pi } from "../support/dialects/mod.ts";
import { pare, pareJson, pareRecords, shell, succeeded } from "../support/run_pare.ts";
import { type Scratch, scratch } from "../support/scratch.ts";
import { bash, compaction, install, listing, toLines, turn, workingStory } from "../support/story.ts";

const rows = async (home: Scratch, ...flags: string[]) =>
  succeeded(await pare(["list", ...flags], { home })).split("\n").filter((line) => line.includes("prompt 0"));
const touch = (path: string, seconds: number) =>
  Deno.utimeSync(path, new Date(), new Date(Date.now() + seconds * 1000));
const defaultId = async (home: Scratch, env = {}) => (await pareJson(["info"], { home, env })).session_id;
const successors = async (home: Scratch) =>
  Object.fromEntries((await pareJson(["list"], { home })).map((entry) => [entry.session_id, entry.superseded_by]));

function append(path: string, content: string): void {
  const record = { type: "user", uuid: crypto.randomUUID(), timestamp: new Date().toISOString() };
  Deno.writeTextFileSync(path, toLines([{ ...record, message: { role: "user", content } }]), { append: true });
}

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.name}: a lineage has one row, and its end is the default although its source is newer`, async () => {
    using home = scratch();
    const chain = [install(home, dialect, workingStory(6))];
    for (const keep of ["12", "9", "6", "3"]) chain.push(await trim(home, chain.at(-1)!.path, "--keep", keep));
    touch(chain[0].path, 60);
    const expected = Object.fromEntries(chain.map(({ id }, at) => [id, chain[at + 1]?.id ?? null]));
    // The second time round, only the forks' own headers tell.
    for (let round = 0; round < 2; round++) {
      assert.deepEqual([(await rows(home)).length, (await rows(home, "--all")).length], [1, 5]);
      assert.match((await rows(home, "--limit", "1"))[0], new RegExp(chain[4].id.slice(-4)));
      assert.deepEqual(await successors(home), expected);
      assert.equal(await defaultId(home), chain[4].id);
      if (!round) forget(home);
    }
  });
}

Deno.test("a prompt makes a source current again, and a shell command or a slash command does not", async () => {
  using home = scratch();
  const source = install(home, claude, workingStory(5)), fork = await trim(home, source.path);
  const env = { CLAUDE_CODE_SESSION_ID: source.id };
  append(source.path, "<bash-input>pare trim</bash-input>");
  append(source.path, "<command-name>/resume</command-name>");
  assert.deepEqual([await defaultId(home), await defaultId(home, env)], [fork.id, fork.id]);
  assert.ok(succeeded(await pare(["resume", "--print"], { home })).includes(fork.id));
  append(source.path, "go on here");
  assert.deepEqual([await defaultId(home), await defaultId(home, env)], [source.id, source.id]);
  assert.equal((await rows(home)).length, 2);
});

Deno.test("read --sent names the fork that has superseded a session", async () => {
  using home = scratch();
  const source = install(home, claude, workingStory(5)), fork = await trim(home, source.path);
  const notice = async (id: string) => (await pare(["read", id, "--sent"], { home })).stderr;
  assert.match(await notice(source.id), new RegExp(`superseded this session.*pare read ${fork.id} --sent`));
  assert.equal(await notice(fork.id), "");
});

Deno.test("a lineage holds across a member that is gone, and an unused fork gives way to a later one", async () => {
  using home = scratch();
  const source = install(home, claude, workingStory(6)), middle = await trim(home, source.path, "--keep", "9");
  const end = await trim(home, middle.path);
  cleanUp(middle.path);
  await pareJson(["gc"], { home });
  assert.deepEqual(await successors(home), { [source.id]: end.id, [end.id]: null });
  const other = install(home, claude, workingStory(5));
  const [used, unused, latest] = [
    await trim(home, other.path),
    await trim(home, other.path),
    await trim(home, other.path),
  ];
  append(used.path, "go on here");
  const found = await successors(home);
  assert.deepEqual([other, used, unused, latest].map(({ id }) => found[id]), [latest.id, null, latest.id, null]);
});

Deno.test("with a limit, a fork far down the list still hides its source, and the files between are not read", async () => {
  using home = scratch();
  const source = install(home, claude, workingStory(5)), fork = await trim(home, source.path);
  const others = Array.from({ length: 30 }, (_, n) => install(home, claude, [turn(`other ${n}`, "Ok.")]));
  others.forEach(({ path }, n) => touch(path, 100 - n));
  touch(source.path, 200);
  Deno.writeTextFileSync(others[25].path, "\u001f\u008b", { append: false });
  const { stdout, stderr } = await pare(["list", "--sort", "time", "--limit", "2"], { home });
  assert.deepEqual([stdout.match(/other \d+|prompt 0/g), stderr], [["other 0", "other 1"], ""]);
  assert.equal((await pareJson(["list", "--limit", "1"], { home }))[0].superseded_by, fork.id);
});

Deno.test("list --sort size has the largest first, and an edit in place keeps a session's place", async () => {
  using home = scratch();
  const [large, small, middling] = [9, 1, 5].map((turns) => install(home, claude, workingStory(turns)));
  [large, small, middling].forEach(({ path }, n) => touch(path, -100 * (n + 1)));
  const order = async (...flags: string[]) => (await pareJson(["list", ...flags], { home })).map((one) => one.path);
  assert.deepEqual(await order("--sort", "size", "--limit", "2"), [large.path, middling.path]);
  assert.match(succeeded(await pare(["list", "--sort", "size"], { home })), /^ +\d+ kB · /m);
  await trim(home, middling.path, "--in-place");
  assert.deepEqual(await order(), [large.path, small.path, middling.path]);
});

Deno.test("inside a client, trim says what to type there, and --resume starts nothing", async () => {
  const insides = [
    [claude, "CLAUDE_CODE_SESSION_ID", ({ id }) => `/resume ${id}`],
    [codex, "CODEX_THREAD_ID", ({ id }) => `/resume ${id}`],
    [pi, "PI_CODING_AGENT", ({ path }) => `/import ${path}`],
    [pi, "PI_SESSION_ID", ({ path }) => `/import ${path}`],
  ] as const;
  for (const [dialect, variable, line] of insides) {
    using home = scratch();
    const env = { [variable]: install(home, dialect, workingStory(5)).id };
    const outcome = await pare(["trim", "--resume"], { home, env }), printed = succeeded(outcome);
    const { session_id: id, path } = (await pareJson(["list"], { home })).find(({ is_fork }) => is_fork);
    assert.ok(printed.includes(`\n  ${line({ id, path })}\n`), printed);
    assert.match(outcome.stderr, /no client is started/);
    assert.ok(succeeded(await pare(["resume"], { home, env })).includes(line({ id, path })));
  }
});

const narrated = (name: string) => ({
  prompt: `prompt ${name}`,
  responses: [
    { steps: [bash(`make ${name}`, listing(name))] },
    { text: `narration ${name}`, steps: [bash("ls", listing("a")), bash("pwd", listing("b"))] },
    { text: `answer ${name}` },
  ],
});
const COMPACTED = [narrated("a"), narrated("b"), compaction("First."), narrated("c"), compaction("Second.")]
  .concat(["d", "e", "f", "g"].map(narrated));

/** Without the title, the facts, and the times and turn numbers, which are each session's own. */
const conversation = async (home: Scratch, path: string) =>
  succeeded(await pare(["read", path], { home })).replace(/^[^]*?\n\n| {2}\d\d:\d\d.*/g, "");

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.name}: a fork of a fork reads as its source did, after the clean-up too`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, COMPACTED), whole = await conversation(home, path);
    assert.match(whole, /prompt a[^]*1 tool step[^]*narration a[^]*2 tool steps/);
    const first = await trim(home, path, "--keep", "6"), last = await trim(home, first.path, "--keep", "0");
    assert.equal(await conversation(home, last.path), whole);
    [path, first.path].forEach(cleanUp);
    await pareJson(["gc"], { home });
    assert.equal(await conversation(home, last.path), whole);
    forget(home);
    assert.match(await conversation(home, last.path), /prompt g[^]*tool step[^]*narration g[^]*answer g/);
  });

  Deno.test(`${dialect.name}: read never shows a turn that was dropped before, with or after a trim`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, COMPACTED);
    const turnOf = async (path: string, name: string) =>
      (await pareRecords(["ls-turns", path], { home })).findLast((turn) =>
        JSON.stringify(turn).includes(`prompt ${name}`)
      );
    const without = async (path: string, name: string) =>
      (await pareJson(["cut", "--turn", `${(await turnOf(path, name)).turn}`, path, "--yes"], { home })).new_path;
    const second = await without(path, "a");
    const stdin = succeeded(await pare(["pick-stale", second], { home })) + toLines([await turnOf(second, "b")]);
    const pipeline = `pare pair-closure | pare relink | pare write-fork`;
    const last = await without(JSON.parse(succeeded(await shell(pipeline, { home, stdin }))).new_path, "e");
    assert.deepEqual((await conversation(home, last)).match(/(?<=answer )\w\b/g), ["c", "d", "f", "g"]);
    assert.doesNotMatch(await conversation(home, last), /(prompt|narration) [abe]\b/);
  });
}

Deno.test("a fork that pare has no record of still reads with its compacted history", async () => {
  using home = scratch();
  const { path } = install(home, claude, COMPACTED),
    whole = await conversation(home, path),
    fork = await trim(home, path);
  forget(home);
  append(path, "later, in the source");
  assert.equal(await conversation(home, fork.path), whole);
  await pareJson(["gc"], { home });
  cleanUp(path);
  assert.equal(await conversation(home, fork.path), whole);
});
