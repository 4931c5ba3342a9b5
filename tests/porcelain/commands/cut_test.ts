import assert from "node:assert/strict";
import { ALL_DIALECTS, claude, DIALECTS } from "../../support/dialects/mod.ts";
import { forkText, liveText, locate } from "../../support/inspect.ts";
import { lacks } from "../../support/lacks.ts";
import { pare, pareJson, pareRecords, run, shell, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, compaction, edit, install, listing, read, turn } from "../../support/story.ts";

const FIVE = [turn("Hello", "Hi."), turn("Add a flag", "Added."), { prompt: "Thanks, that is great.", responses: [] }];
const BUILD = [turn("Build it", "Built.", [bash("make broken", "boom", true), bash("make all", "fine")])];

for (const dialect of ALL_DIALECTS) {
  Deno.test(`${dialect.label ?? dialect.name}: cut 5 --dry-run lists the fifth message and leaves every byte`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, FIVE), bytes = Deno.readFileSync(path), files = home.files();
    const lines = succeeded(await pare(["cut", "5", path, "--dry-run"], { home })).split("\n");
    assert.equal(lines[0], "Will remove 1 turn(s) (including 0 pulled in by tool-call dependency):");
    assert.match(lines[1], /^ {2}- \S+ {2}\[user\] ~\d+t {2}Thanks, that is great\. \(number 5, @\d+\)$/);
    assert.equal(lines.filter((line) => line.startsWith("  - ")).length, 1);
    assert.deepEqual([Deno.readFileSync(path), home.files()], [bytes, files]);
  });

  Deno.test(`${dialect.label ?? dialect.name}: the pipeline from cut --explain writes the same fork`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, BUILD),
      args = ["cut", String((await locate(path, "make all")).number), path];
    const piped = JSON.parse(succeeded(await shell(succeeded(await pare([...args, "--explain"], { home })), { home })));
    assert.equal(forkText(piped), forkText(await pareJson([...args, "--yes"], { home })));
  });

  // In an export a call and its result are one message.
  if (dialect.file) continue;

  Deno.test(`${dialect.label ?? dialect.name}: a call takes its result, and the rest of the turn stays`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, BUILD), call = await locate(path, "make broken");
    const args = ["cut", String(call.number), path, "-y"];
    assert.match(succeeded(await pare([...args, "-n"], { home })), /^Will remove 2 turn\(s\) \(including 1 pulled in/);
    const record = await pareJson(args, { home }), text = await liveText(record.new_path);
    assert.deepEqual([record.requested, record.paired_added], [[call.index], [(await locate(path, "boom")).index]]);
    assert.doesNotMatch(text, /broken|boom/);
    assert.match(text, /Build it[^]*make all[^]*fine[^]*Built/);
  });

  Deno.test(`${dialect.label ?? dialect.name}: a result without its call stops the cut, and --force takes the call too`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, BUILD), files = home.files();
    const args = ["cut", String((await locate(path, "boom")).number), path, "--yes"];
    const stopped = await pare([...args, "--json"], { home });
    assert.deepEqual([stopped.code, stopped.stdout, home.files()], [1, "", files]);
    assert.match(stopped.stderr, /dependency[^]*--force/);
    const { new_path, warnings } = await pareJson([...args, "--force"], { home });
    assert.match(warnings[0], /dependency/);
    assert.doesNotMatch(await liveText(new_path), /broken|boom/);
    assert.deepEqual(await pareJson(["fsck", new_path], { home }), []);
  });
}

Deno.test("without a terminal, cut shows the diff and needs --yes", async () => {
  using home = scratch();
  const { path } = install(home, claude, FIVE), files = home.files();
  const { code, stdout, stderr } = await pare(["cut", "3-4", path], { home, stdin: "y\n" });
  assert.deepEqual([code, home.files()], [1, files]);
  assert.match(stdout, /^Will remove 2/);
  assert.match(stderr, /--yes/);
});

Deno.test({
  name: "in a terminal, cut writes only after a yes",
  ignore: lacks("/proc", "script"),
  async fn() {
    using home = scratch();
    const { path } = install(home, claude, FIVE), forks = () => home.files(".claude").length - 1;
    const answer = (stdin) => run("script", ["-qec", `pare cut 3-4 ${path}`, "/dev/null"], { home, stdin });
    const refused = await answer("\n");
    assert.match(refused.stdout, /Will remove 2[^]*\[y\/N\]/);
    assert.deepEqual([refused.code, forks()], [1, 0]);
    assert.deepEqual([(await answer("y\n")).code, forks()], [0, 1]);
  },
});

Deno.test("a number outside the conversation is an error that gives its length", async () => {
  using home = scratch();
  const { path } = install(home, claude, FIVE);
  for (const ranges of ["0", "6", "2-999999999999"]) {
    const { code, stderr } = await pare(["cut", ranges, path, "--yes"], { home });
    assert.equal(code, 1);
    assert.match(stderr, /out of range: the conversation has 5 messages/);
  }
});

Deno.test("a range keeps the summary, and a cut of compacted history warns that it saves nothing", async () => {
  using home = scratch();
  const { path } = install(home, claude, [turn("old", "Old."), compaction("THE SUMMARY"), turn("new", "New.")]);
  const { new_path, warnings } = await pareJson(["cut", "1-3", path, "--yes"], { home });
  assert.match(await liveText(new_path), /THE SUMMARY/);
  assert.match(warnings.join("\n"), /kept the compaction summary[^]*not live/);
});

Deno.test("--in-place rewrites the session itself", async () => {
  using home = scratch();
  const { path } = install(home, claude, FIVE);
  const { new_path, snapshot } = await pareJson(["cut", "3-4", path, "--yes", "--in-place"], { home });
  assert.deepEqual([new_path, typeof snapshot], [path, "string"]);
  assert.doesNotMatch(await liveText(path), /Add/);
});

Deno.test("a reader that closes the pipe does not keep the fork from being written", async () => {
  using home = scratch();
  const { path } = install(home, claude, FIVE);
  succeeded(await shell(`pare cut 3-4 ${path} --yes | cd .`, { home }));
  assert.equal(home.files(".claude").length, 2);
});

const DETOUR = [
  turn("Early", "Fine."),
  compaction("What came early"),
  turn("Speed it up", "Looking.", [bash("profile", listing("hotRows"))]),
  turn("Try a cache", "No gain.", [[bash("bench a", listing("cacheRows")), bash("bench b", "same")]]),
  turn("Try an index", "Fast now.", [bash("migrate", listing("indexRows")), bash("bench c", listing("fastRows"))]),
];

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.label ?? dialect.name}: a note stands once where a turn was, is read, and outlasts a trim`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, DETOUR);
    const turns = await pareRecords(["ls-turns", path], { home });
    const detour = String(turns.find(({ preview }) => preview === "Try a cache").turn);
    for (const command of [["cut", "-y"], ["delete"]]) {
      const args = [...command, path, "--turn", detour, "--note", "LESSON"];
      const { new_path } = await pareJson(args, { home });
      assert.match(await liveText(new_path), /Looking\.\s+<pare-note>[^<]*LESSON\s+<\/pare-note>\s+Try an index/);
      assert.doesNotMatch(await liveText(new_path), /cache|bench [ab]/);
      assert.match(
        succeeded(await pare(["read", new_path], { home })),
        /Fine\.[^]*Looking\.[^]*LESSON[^]*Try an index/,
      );
      const trimmed = await pareJson(["trim", new_path, "--keep", "0"], { home });
      assert.equal((await liveText(trimmed.new_path)).split("LESSON").length, 2);
      const piped = JSON.parse(
        succeeded(await shell(succeeded(await pare([...args, "--explain"], { home })), { home })),
      );
      assert.equal(await liveText(piped.new_path), await liveText(new_path));
    }
  });

  Deno.test(`${dialect.label ?? dialect.name}: an index that pare prints means the same message to every command`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, DETOUR), shown = succeeded(await pare(["show", path], { home }));
    const [, index] = /^(@\d+) .*\n +No gain\./m.exec(shown)!, wanted = [Number(index.slice(1))];
    assert.deepEqual((await pareJson(["cut", index, path, "-n"], { home })).requested, wanted);
    assert.deepEqual((await pareJson(["delete", path, "--indices", index, "-n"], { home })).requested, wanted);
    assert.equal((await pareRecords(["cat-msg", path, index], { home }))[0].text, "No gain.");
    assert.match((await pare(["cut", "--turn", "9", path], { home })).stderr, /turn 9 is out of range/);
  });
}

Deno.test("the session comes first or last", async () => {
  using home = scratch();
  const { path, id } = install(home, claude, FIVE);
  for (const ranges of ["3-4", "@2-3"]) {
    for (const args of [[ranges, path], [path, ranges], [id.slice(0, 8), ranges], [ranges, id.slice(0, 8)]]) {
      assert.deepEqual((await pareJson(["cut", ...args, "-n"], { home })).requested, [2, 3]);
    }
  }
  assert.match((await pare(["cut", path], { home })).stderr, /needs RANGES or --turn[^]*pare info/);
});

Deno.test("a prompt that is cut alone gets a hint at its turn", async () => {
  using home = scratch();
  const { path } = install(home, claude, FIVE);
  assert.match(succeeded(await pare(["cut", path, "@2", "-n"], { home })), /1 prompt:[^]*use --turn 1\./);
});

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.label ?? dialect.name}: an index takes its whole step, and a cut speaks in turns and steps`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, [...BUILD, ...FIVE]), { index } = await locate(path, "boom");
    const step = await pare(["cut", path, `@${index}`, "-n"], { home });
    assert.match(succeeded(step), /^Will remove 1 step:\n {2}- @\d+ in turn 0 {2}.*make broken \(\d+ tokens\)\n\n/);
    assert.equal(step.stderr, "");
    assert.match(
      succeeded(await pare(["cut", path, "--turn", "0-1", "-y"], { home })),
      /^Removed 2 turns \(2 steps\):\n {2}- turn 0 @\d+ {2}Build it \(2 steps, \d+ tokens\)\n {2}- turn 1 .*Hello.*\n\n/,
    );
  });

  Deno.test(`${dialect.label ?? dialect.name}: the user and the model are told of changes that stay on disk`, async () => {
    using home = scratch();
    const story = [
      turn("Look", "Seen.", [read("seen.ts", listing("seenRows")), bash("grep -c '>x' seen.ts 2>/dev/null", "1")]),
      turn("Try", "Tried.", [edit("kept.ts"), { ...edit("refused.ts"), failed: true }]),
      turn("Again", "Done.", [bash("sed -i s/a/b/ other.ts", "")]),
      turn("Go on", "Going.", [bash("ls", "a")]),
    ];
    const { path } = install(home, dialect, story), trimmed = await pareJson(["trim", path, "--keep", "0"], { home });
    for (const [command, source] of [[["cut", "-y"], path], [["delete"], path], [["delete"], trimmed.new_path]]) {
      const args = [...command, source, "--turn", "1-2"], { new_path, warnings } = await pareJson(args, { home });
      assert.match(warnings.join(), /edited \S*kept\.ts, and ran 1 command .* stay on disk/);
      const text = await liveText(new_path);
      assert.match(text, /Seen\.\s+<pare-note>[^<]*kept\.ts[^<]*undid nothing[^<]*<\/pare-note>\s+Go on/);
      assert.doesNotMatch(text, /refused\.ts/);
      if (source !== path) continue;
      const piped = succeeded(await shell(succeeded(await pare([...args, "--explain"], { home })), { home }));
      assert.equal(await liveText(JSON.parse(piped).new_path), text);
    }
    const harmless = await pareJson(["cut", path, "--turn", "0", "-y"], { home });
    assert.deepEqual(harmless.warnings, []);
    assert.doesNotMatch(await liveText(harmless.new_path), /undid nothing/);
  });
}

Deno.test("a write at the end of a long command is among the changes that stay on disk", async () => {
  using home = scratch();
  const command = `cat ${"src/components/part.tsx ".repeat(30)}&& git commit -am done`;
  const { path } = install(home, claude, [turn("Try", "Tried.", [bash(command, "")]), turn("Go on", "Going.")]);
  const { warnings } = await pareJson(["cut", path, "--turn", "0", "-y"], { home });
  assert.match(warnings.join(), /ran 1 command .* stay on disk/);
});
