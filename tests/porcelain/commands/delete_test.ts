import assert from "node:assert/strict";
import { ALL_DIALECTS, claude } from "../../support/dialects/mod.ts";
import { forkText, liveText, locate } from "../../support/inspect.ts";
import { pare, pareJson, shell, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, compaction, install, listing, read, turn, workingStory } from "../../support/story.ts";

const MARKER = "sk-MARKER-4f9a27c1";
const leak = turn(`Use the key ${MARKER}`, "Stored.", [bash(`echo ${MARKER}`, `key=${MARKER}`)]);

for (const dialect of ALL_DIALECTS) {
  Deno.test(`${dialect.label ?? dialect.name}: a deleted turn's marker is in no file that pare writes, wherever the turn was`, async () => {
    for (const at of [0, 1, 2]) {
      using home = scratch();
      const { path } = install(home, dialect, workingStory(2).toSpliced(at, 0, leak)), before = home.files();
      await pareJson(["delete", path, "--indices", String((await locate(path, "key=")).index)], { home });
      const written = home.files().filter((file) => !before.includes(file));
      assert.ok(written.length);
      assert.deepEqual(written.filter((file) => home.read(file).includes(MARKER)), []);
    }
  });

  Deno.test(`${dialect.label ?? dialect.name}: a marker that stays in a later message or a summary is named in a warning`, async () => {
    for (const later of [turn("Which key?", `It was ${MARKER}.`), compaction(`The key is ${MARKER}.`)]) {
      using home = scratch();
      const { path } = install(home, dialect, [turn("Hello", "Hi."), leak, later, turn("Go on", "Done.")]);
      const { warnings } = await pareJson(["delete", path, "--indices", String((await locate(path, MARKER)).index)], {
        home,
      });
      const where = "summary" in later ? /remain.*@\d+ \(a compaction summary\)/ : /remain.*@\d+ \(another answer\)/;
      assert.match(warnings.join("\n"), where);
      assert.ok(!warnings.join().includes(MARKER));
    }
  });

  Deno.test(`${dialect.label ?? dialect.name}: a range passes over a compaction summary, and says what it kept`, async () => {
    using home = scratch();
    const story = [turn("old", "Old."), compaction("THE SUMMARY"), turn("middle", "Middle."), turn("new", "New.")];
    const { path } = install(home, dialect, story), { index } = await locate(path, "middle");
    for (const selection of [["--from-top", String(index + 1)], ["--range", `0..${index}`]]) {
      const { new_path, warnings } = await pareJson(["delete", path, ...selection], { home });
      const text = await liveText(new_path);
      assert.match(text, /THE SUMMARY[^]*new/);
      assert.doesNotMatch(text, /middle/);
      assert.match(warnings.join("\n"), /kept .*compaction/);
    }
  });

  Deno.test(`${dialect.label ?? dialect.name}: the pipeline from delete --explain writes the same fork`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, workingStory(3), { cwd: home.mkdir("it's $here") }), files = home.files();
    const args = ["delete", path, "--indices", String((await locate(path, "readRows0")).index), "--from-bottom", "3"];
    const pipeline = succeeded(await pare([...args, "--explain"], { home }));
    assert.deepEqual(home.files(), files);
    const piped = JSON.parse(succeeded(await shell(pipeline, { home })));
    assert.equal(forkText(piped), forkText(await pareJson(args, { home })));
  });

  // An export is not listed, so it is not found by its id.
  if (dialect.file) continue;

  Deno.test(`${dialect.label ?? dialect.name}: list, info, heatmap, a dry run, delete, and delete again on the fork`, async () => {
    using home = scratch();
    const heavy = turn("the heavy one", "Read.", [read("big.ts", listing("bulk", 900))]);
    const { path } = install(home, dialect, [...workingStory(2), heavy, turn("the last", "Bye.")]);
    const source = Deno.readFileSync(path), files = home.files(), json = (...args) => pareJson(args, { home });

    const [{ session_id: id }] = await json("list"), info = await json("info", id);
    const { turns: [heaviest] } = await json("heatmap", id);
    assert.equal(heaviest.preview, "the heavy one");

    const args = ["delete", id, "--indices", String(heaviest.anchor_idx)], preview = await json(...args, "--dry-run");
    assert.deepEqual([preview.dry_run, preview.saved, home.files()], [true, false, files]);
    assert.ok(preview.resume_command && preview.new_path && preview.new_session_id);

    const first = await json(...args);
    assert.deepEqual(first.requested, [heaviest.anchor_idx]);
    assert.deepEqual(first.after_auto_pair, preview.after_auto_pair);
    assert.deepEqual(first.after_auto_pair, [...first.requested, ...first.paired_added].sort((a, b) => a - b));
    assert.equal(first.after_auto_pair.length, heaviest.msg_count);
    assert.equal(first.context_tokens_after, info.context_tokens - heaviest.context_tokens);

    const fork = await json("info", first.new_session_id);
    assert.deepEqual([fork.is_fork, fork.fork_origin, fork.context_tokens], [true, id, first.context_tokens_after]);
    const { messages } = await json("show", fork.session_id),
      { index } = messages.find(({ text }) => text === "answer 0");
    const second = await json("delete", fork.session_id, "--range", `${index}..${index}`);
    const left = (await json("show", second.new_session_id)).messages.map(({ text }) => text);
    assert.deepEqual(left, ["prompt 1", "answer 1", "the last", "Bye."]);
    assert.deepEqual(await json("fsck", second.new_path), []);
    assert.deepEqual(Deno.readFileSync(path), source);
  });
}

Deno.test("naming a summary in --indices removes it", async () => {
  using home = scratch();
  const { path } = install(home, claude, [turn("old", "Old."), compaction("THE SUMMARY"), turn("new", "New.")]);
  const { index } = await locate(path, "THE SUMMARY");
  const spanned = await pare(["delete", path, "--range", `${index}..${index}`], { home });
  assert.match(spanned.stderr, new RegExp(`name it with --indices ${index}`));
  const { new_path } = await pareJson(["delete", path, "--indices", String(index)], { home });
  assert.doesNotMatch(Deno.readTextFileSync(new_path), /THE SUMMARY/);
});

Deno.test("selections add up, and --indices may be repeated", async () => {
  using home = scratch();
  const { path } = install(home, claude, [0, 1, 2, 3, 4, 5].map((n) => turn(`prompt ${n}`, `answer ${n}`)));
  const flags = ["--indices", "3,2", "--indices=5", "--range", "5..6", "--from-top", "1", "--from-bottom", "1"];
  const record = await pareJson(["delete", "--session", path, ...flags], { home });
  assert.deepEqual([record.requested, record.paired_added], [[0, 2, 3, 5, 6, 11], [1, 4, 7, 10]]);
  assert.deepEqual([record.total_messages_before, record.total_messages_after], [12, 2]);
});

Deno.test("a bad selection fails with its cause and writes nothing", async () => {
  using home = scratch();
  const { path } = install(home, claude, [turn("a", "A."), turn("b", "B.")]), files = home.files();
  for (
    const [args, cause] of [
      [[path], /no messages selected/],
      [[path, "--from-top", "0"], /no messages selected/],
      [[path, "--indices", "4"], /@4 is out of range/],
      [[path, "--turn", "@1"], /@1 is an index/],
      [[path, "--range", "1..999999999999"], /out of range/],
      [[path, "--range", "3..1"], /backwards/],
      [[path, "--indices", "1,x"], /"x" is not a number or a range/],
      [[path, "--from-top", "99"], /no conversation/],
      [[path, "--indices", "0", "--in-place"], /no flag/],
      [["--indices", "0"], /needs SESSION/],
    ]
  ) {
    const { code, stdout, stderr } = await pare(["delete", ...args, "--json"], { home });
    assert.deepEqual([code, stdout], [1, ""]);
    assert.match(stderr, cause);
  }
  assert.deepEqual(home.files(), files);
});

Deno.test("a script for cc-session finds its session under --projects-dir", async () => {
  using home = scratch(), elsewhere = scratch();
  const { id } = install(elsewhere, claude, workingStory(2)), folder = elsewhere.join(".claude/projects");
  const { new_path } = await pareJson(["--projects-dir", folder, "delete", id.slice(0, 8), "--from-top", "1"], {
    home,
  });
  assert.ok(new_path.startsWith(folder));
  const hint = /pare trim .*/.exec(succeeded(await pare(["info", id, "--projects-dir", folder], { home })));
  assert.equal((await shell(`${hint[0]} --dry-run`, { home })).code, 0);
});

Deno.test("fsck looks for a fork's source under --projects-dir, as recall does", async () => {
  using home = scratch(), elsewhere = scratch();
  const { path } = install(elsewhere, claude, workingStory(12)), folder = elsewhere.join(".claude/projects");
  const { new_path: written } = await pareJson(["trim", path], { home: elsewhere });
  const new_path = home.write("fork.jsonl", Deno.readFileSync(written));
  assert.equal((await pareJson(["fsck", new_path], { home }))[0].code, "dead-reference");
  assert.deepEqual(await pareJson(["fsck", new_path, "--projects-dir", folder], { home }), []);
});

Deno.test("pair-closure takes an index as pare prints it", async () => {
  using home = scratch();
  const { id } = install(home, claude, workingStory(2));
  const closed = async (index: string) => succeeded(await pare(["pair-closure", id, index], { home }));
  assert.equal(await closed("@2"), await closed("2"));
});
