import assert from "node:assert/strict";
import { basename } from "pathe";
import { readSession } from "../../../mod.ts";
import { stateTag, tagOf } from "../../../plumbing/model/reference.ts";
import { claude, codex, DIALECTS, pi } from "../../support/dialects/mod.ts";
import { opencode } from "../../support/dialects/opencode.ts";
import { referencesIn } from "../../support/forks.ts";
import { deleteSession, installRows, openDatabase, withStandIn } from "../../support/opencode_database.ts";
import { pare, pareJson, pareRecords, succeeded } from "../../support/run_pare.ts";
import { type Scratch, scratch } from "../../support/scratch.ts";
import { bash, install, listing, toLines, turn, workingStory } from "../../support/story.ts";
import { continued } from "../agents/codex/rollouts.ts";
import { assertMode, STATE } from "../storage/setup.ts";
import { age, cleanUp, forget, held, offeredIn, recalled, recalledFrom, trim } from "./setup.ts";

/** Each of ten trims then has a turn of its own to fold. */
const KEEPS = [30, 27, 24, 21, 18, 15, 12, 9, 6, 3].map(String);
const rowsIn = (records) => new Set(JSON.stringify(records).match(/checkRows\d+/g));

for (const dialect of [...DIALECTS, opencode]) {
  Deno.test(`${dialect.name}: after ten trims and the agent's clean-up, every reference recalls exactly`, async () => {
    using home = scratch();
    const paths = [install(home, dialect, workingStory(11)).path];
    for (const keep of KEEPS) paths.push((await trim(home, paths.at(-1)!, "--keep", keep)).path);
    const last = paths.pop()!, before = await recalledFrom(home, last);
    assert.equal(rowsIn(before).size, 10);
    assert.ok(before.some(({ blocks }) => blocks?.[1].text.includes(listing("checkRows9"))));
    paths.forEach(cleanUp);
    assert.deepEqual(await recalledFrom(home, last), before);
    const { compressed, freed } = await pareJson(["gc"], { home });
    assert.deepEqual([compressed.length, freed], [10, []]);
    assert.deepEqual(await recalledFrom(home, last), before);
    cleanUp(last);
    assert.equal((await pareJson(["gc"], { home })).freed.length, 10);
    assert.deepEqual(held(home), []);
  });
}

Deno.test("OpenCode's rows are archived as they were read, and its database never is", async () => {
  using home = scratch();
  const { id, path } = installRows(home, opencode, workingStory(5)), env = withStandIn(home, 2);
  const { new_session_id: fork } = await pareJson(["trim", id], { home, env });
  const refs = (await pareRecords(["cat-msg", fork], { home })).flatMap(({ text }) => offeredIn(JSON.stringify(text)));
  const before = await recalled(refs, { home });
  using database = openDatabase(path);
  deleteSession(database, id);
  assert.ok(held(home).every((file) => !home.read(file).startsWith("SQLite")));
  assert.deepEqual((await pareJson(["gc"], { home })).freed, []);
  assert.deepEqual(await recalled(refs, { home }), before);
  assert.match(
    (await pare(["rm", fork, "--yes"], { home })).stderr,
    /database, which pare never writes\n.*session delete/,
  );
  deleteSession(database, fork);
  await pareJson(["gc"], { home });
  assert.deepEqual(held(home), []);
});

Deno.test("after ten trims in place, each range leads to the state that it was written for", async () => {
  using home = scratch();
  const { path } = install(home, claude, workingStory(11));
  for (const keep of KEEPS) await trim(home, path, "--keep", keep, "--in-place");
  age(home, 31);
  assert.deepEqual([...new Set((await pareJson(["gc"], { home })).freed.map(({ kind }) => kind))], ["snapshot"]);
  const ranges = (await recalledFrom(home, path)).filter(({ text }) => text);
  assert.deepEqual(ranges.map((range) => [...rowsIn(range)]), KEEPS.map((_, n) => [`checkRows${n}`]));
});

Deno.test("a source is kept once for any number of forks, in a private folder", async () => {
  using home = scratch();
  const { path } = install(home, claude, workingStory(5));
  const printed = succeeded(await pare(["trim", path], { home }));
  assert.equal(printed.split("\n").filter((line) => line.includes("archive")).length, 1);
  await trim(home, path);
  Deno.writeTextFileSync(path, toLines([{ type: "custom-title", customTitle: "It has grown" }]), { append: true });
  await trim(home, path);
  const { kept: [source, ...others] } = await pareJson(["gc"], { home });
  assert.deepEqual([source.needed_by.length, others], [3, []]);
  assertMode(home.join(STATE, "archive"), 0o700);
});

Deno.test("a cut keeps no copy of what it cut, and keeps what its references lead to", async () => {
  using home = scratch();
  const { path } = install(home, claude, [...workingStory(5), turn("my secret", "Noted.")]);
  const cut = async (path: string) => (await pareJson(["cut", "--turn", "5", path, "--yes"], { home })).new_path;
  const plain = await cut(path);
  assert.deepEqual((await pareJson(["gc"], { home })).kept, []);
  const trimmed = await trim(home, path), last = await cut(trimmed.path), before = await recalledFrom(home, last);
  [path, plain, trimmed.path].forEach(cleanUp);
  assert.deepEqual((await pareJson(["gc"], { home })).kept.map((kept) => kept.path), [path]);
  assert.deepEqual(await recalledFrom(home, last), before);
});

Deno.test("a Codex session in two files is recalled from after both are gone", async () => {
  using home = scratch();
  const base = install(home, codex, workingStory(4)).path;
  const path = continued(home, base, 3, [turn("more", "Done.", [bash("ls", listing("later"))])], crypto.randomUUID());
  const fork = await trim(home, path, "--keep", "0"), before = await recalledFrom(home, fork.path);
  assert.ok(rowsIn(before).has("checkRows0"));
  [base, path].forEach(cleanUp);
  assert.deepEqual(await recalledFrom(home, fork.path), before);
});

/** The files that recall names for the first step, each with its content. */
async function filesOfFirstStep(home: Scratch, fork: string) {
  const [ref] = referencesIn(Deno.readTextFileSync(fork)), [{ files }] = await pareJson(["recall", ref], { home });
  assert.ok(succeeded(await pare(["recall", ref], { home })).includes(files[0].path));
  return files.map(({ kind, path }) => [kind, Deno.readTextFileSync(path)]);
}

for (const flags of [[], ["--in-place"]]) {
  Deno.test(`an oversized output and a subagent's transcript outlive the clean-up (trim ${flags})`, async () => {
    using home = scratch();
    const id = crypto.randomUUID(), folder = claude.path({ cwd: home.path, id, start: 0, usage: 0 }).slice(0, -6);
    const output = home.write(`${folder}/tool-results/b1.txt`, "all of it");
    home.write(`${folder}/subagents/agent-a1.jsonl`, "its transcript");
    const note = `<persisted-output>\nOutput too large. Full output saved to: ${output}\n\n${listing("preview")}`;
    const { path } = install(home, claude, [turn("look", "Seen.", [bash("dump", note)]), ...workingStory(4)], {
      id,
      change: (records) => void (records[2].toolUseResult = { agentId: "a1" }),
    });
    const fork = await trim(home, path, ...flags), expected = [["output", "all of it"], ["subagent", "its transcript"]];
    if (flags.length) Deno.removeSync(home.join(folder), { recursive: true });
    else cleanUp(path);
    assert.deepEqual(await filesOfFirstStep(home, fork.path), expected);
    await pareJson(["gc"], { home });
    assert.deepEqual(await filesOfFirstStep(home, fork.path), expected);
    await pareJson(["rm", fork.path, "--purge", "--yes"], { home });
    assert.deepEqual(held(home), []);
  });
}

Deno.test("Pi's full output outlives its temporary folder, and no other file is taken for one", async () => {
  using home = scratch();
  const files = [home.write("tmp/pi-bash-1.log", "all of it"), home.write(".ssh/id_ed25519", "a key")];
  const story = [turn("look", "Seen.", [bash("a", listing("a")), bash("b", listing("b"))]), ...workingStory(4)];
  const change = (records) =>
    records.filter(({ message }) => message?.role === "toolResult").slice(0, 2)
      .forEach(({ message }, at) => message.details = { fullOutputPath: files[at] });
  const fork = await trim(home, install(home, pi, story, { change }).path);
  Deno.removeSync(files[0]);
  assert.deepEqual(await filesOfFirstStep(home, fork.path), [["output", "all of it"]]);
  assert.ok(held(home).every((file) => home.read(file) !== "a key"));
});

Deno.test("a fork that the agent moved, or copied itself, keeps its source", async () => {
  using home = scratch();
  const { path } = install(home, claude, workingStory(5)), fork = await trim(home, path);
  const before = await recalledFrom(home, fork.path), text = Deno.readTextFileSync(fork.path);
  cleanUp(path);
  cleanUp(fork.path);
  const moved = home.write(`.claude/projects/elsewhere/${basename(fork.path)}`, text);
  assert.deepEqual((await pareJson(["gc"], { home })).kept[0].needed_by, [fork.id]);
  const id = crypto.randomUUID(), copy = home.write(`.claude/projects/third/${id}.jsonl`, text.replaceAll(fork.id, id));
  cleanUp(moved);
  age(home, 2);
  await trim(home, install(home, claude, workingStory(5)).path);
  assert.deepEqual(await recalledFrom(home, copy), before);
});

Deno.test("the sweep runs by itself once a day, and frees a source 30 days after it saw the fork gone", async () => {
  using home = scratch();
  const [gone, staying, other] = [0, 1, 2].map(() => install(home, claude, workingStory(5)));
  const forks = [await trim(home, gone.path), await trim(home, staying.path)];
  [gone.path, forks[0].path, staying.path].forEach(cleanUp);
  const kept = ({ id }: { id: string }) => held(home).filter((file) => file.includes(`archive/${tagOf(id)}/`));
  await trim(home, other.path);
  assert.equal(kept(gone).length, 2);
  age(home, 2);
  await trim(home, other.path);
  assert.deepEqual([kept(gone).length, kept(staying).map((file) => file.slice(-3))], [3, [".gz"]]);
  for (const [days, left] of [[29, 3], [31, 0]]) {
    age(home, days);
    await trim(home, other.path);
    assert.equal(kept(gone).length, left);
  }
  assert.ok(!home.read(`${STATE}/edit-log.jsonl`).includes(gone.id));
});

for (const command of ["gc", "trim", "rm"]) {
  Deno.test(`a chain of forks that pare has no record of gains its archive through ${command}`, async () => {
    using home = scratch();
    const { path } = install(home, claude, workingStory(6)), first = await trim(home, path, "--keep", "9");
    let last = await trim(home, first.path, "--keep", "6");
    forget(home);
    if (command === "gc") assert.equal((await pareJson(["gc", "--dry-run"], { home })).adopted.length, 2);
    assert.deepEqual(held(home), []);
    if (command === "trim") last = await trim(home, last.path, "--keep", "0");
    const before = await recalledFrom(home, last.path);
    if (command === "gc") await pareJson(["gc"], { home });
    if (command === "rm") await pareJson(["rm", path, first.path, "--yes"], { home });
    else [path, first.path].forEach(cleanUp);
    age(home, 31);
    await pareJson(["gc"], { home });
    assert.deepEqual(await recalledFrom(home, last.path), before);
  });
}

Deno.test("of two sessions with one tag, recall takes the holder's, and otherwise refuses to guess", async () => {
  using home = scratch();
  const stories = ["mine", "theirs"].map((name) => {
    const story = [turn("look", "Seen.", [bash("cat cfg", `${listing(name)}\nURL=${name}`)]), ...workingStory(4)];
    return { story, cwd: home.mkdir(name) };
  });
  const [mine, theirs] = await Promise.all(stories.map(({ story, cwd }) => {
    const { path } = install(home, claude, story, { cwd });
    return readSession(path);
  }));
  // A session of Claude Code has its id from its file's name, so only that need change until two tags are equal.
  const idOf = (n: number) => `00000000-0000-4000-8000-${String(n * 7919).padStart(12, "0")}`;
  const tagWith = (session, id: string) => stateTag({ ...session, id, cache: {} });
  const byTag = new Map(Array.from({ length: 2000 }, (_, n) => [tagWith(mine, idOf(n)), idOf(n)]));
  let n = 2000;
  while (!byTag.has(tagWith(theirs, idOf(n)))) n++;
  const tag = tagWith(theirs, idOf(n)), forks = [];
  for (const [session, id] of [[mine, byTag.get(tag)], [theirs, idOf(n)]]) {
    const path = session.path.replace(session.id, id);
    Deno.renameSync(session.path, path);
    forks.push(await trim(home, path));
    cleanUp(path);
  }
  const refs = [`${tag}:URL`, offeredIn(Deno.readTextFileSync(forks[0].path)).find((ref) => ref.includes("-"))!];
  for (const ref of refs) {
    const ways = [
      pare(["recall", ref, "--session", forks[0].id], { home }),
      pare(["recall", ref], { home, cwd: home.join("mine") }),
      pare(["recall", ref], { home, cwd: home.join("theirs"), env: { CLAUDE_CODE_SESSION_ID: forks[0].id } }),
    ];
    for (const printed of (await Promise.all(ways)).map(succeeded)) assert.match(printed, /^(?![^]*theirs)[^]*mine/);
    const { code, stderr } = await pare(["recall", ref], { home });
    assert.deepEqual([code, /2 sessions have the tag/.test(stderr)], [1, true]);
  }
});

Deno.test("a renamed source serves when it is named, and another session never does", async () => {
  using home = scratch();
  const { path } = install(home, claude, workingStory(5)), fork = await trim(home, path);
  const before = await recalledFrom(home, fork.path), refs = before.map(({ ref }) => ref);
  forget(home);
  Deno.renameSync(path, home.join("backup.jsonl"));
  assert.deepEqual(await recalled(refs, { home }, "--session", "backup.jsonl"), before);
  const other = install(home, claude, workingStory(5)).path;
  assert.match((await pare(["recall", refs[0], "--session", other], { home })).stderr, /is gone/);
});

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.name}: fsck warns of references only when they cannot be recalled`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, workingStory(5)), fork = await trim(home, path);
    cleanUp(path);
    assert.deepEqual(await pareJson(["fsck", fork.path], { home }), []);
    forget(home);
    const faults = await pareJson(["fsck", fork.path], { home });
    assert.deepEqual([...new Set(faults.map(({ code, severity }) => `${severity} ${code}`))], [
      "warning dead-reference",
    ]);
    assert.match(faults[0].message, /^\d{6}:\d+-\d+ and \d+ more cannot be recalled/);
    assert.doesNotMatch(succeeded(await pare(["fsck", fork.path], { home })), /pare repair/);
  });
}

Deno.test("a reference that a tool only printed is no concern of fsck's", async () => {
  using home = scratch();
  const { path } = install(home, claude, [turn("docs", "Read.", [bash("cat README", "pare recall 479358:812kqz")])]);
  assert.deepEqual(await pareJson(["fsck", path], { home }), []);
});

Deno.test("the sweep keeps a fork's source although the edit log was deleted", async () => {
  using home = scratch();
  const { path } = install(home, claude, workingStory(5)), fork = await trim(home, path);
  const before = await recalledFrom(home, fork.path), other = install(home, claude, workingStory(5));
  cleanUp(path);
  // As after a sweep that has seen every session there is.
  await new Promise((resolve) => setTimeout(resolve, 2100));
  await pareJson(["gc"], { home });
  Deno.removeSync(home.join(STATE, "edit-log.jsonl"));
  age(home, 2);
  await trim(home, other.path);
  assert.deepEqual(await recalledFrom(home, fork.path), before);
});

Deno.test("without a home folder, a fork is written, checked, and recalled from its named source", async () => {
  using home = scratch();
  const path = home.write("loose.jsonl", Deno.readFileSync(install(home, claude, workingStory(5)).path));
  const options = { home, env: { HOME: "", USERPROFILE: "" } };
  const { new_path, warnings } = await pareJson(["trim", path], options);
  assert.match(warnings[0], /nothing was archived/);
  assert.deepEqual(await pareJson(["fsck", new_path], options), []);
  assert.ok(rowsIn(await recalled(offeredIn(Deno.readTextFileSync(new_path)), options, "--session", path)).size > 2);
});
