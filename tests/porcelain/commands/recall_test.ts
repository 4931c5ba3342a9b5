import assert from "node:assert/strict";
import { ALL_DIALECTS, claude, codex } from "../../support/dialects/mod.ts";
import { liveText } from "../../support/inspect.ts";
import { pare, pareJson, pareRecords, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, compaction, install, listing, read, turn, workingStory } from "../../support/story.ts";

const DEPLOY = turn("Deploy", "Deployed.", [
  bash("make deploy", `${listing("before", 40)}\nerror: quota exceeded in eu-west\n${listing("after", 40)}`, true),
  read("quota.md", `The quota is 10.\n${listing("quotaRows")}`),
]);

const rangesIn = async (path: string) => (await liveText(path)).match(/\d{6}:\d+-\d+/g)!;
const referenceOf = async (session: string, words: string, home) =>
  (await pareJson(["recall", "--find", words, "--session", session], { home }))[0]?.ref;

for (const dialect of ALL_DIALECTS) {
  Deno.test(`${dialect.label ?? dialect.name}: words are found through two trims, and a deleted turn's are not`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, [...workingStory(2), DEPLOY, ...workingStory(5).slice(2)]);
    const first = (await pareJson(["trim", path, "--keep", "6"], { home })).new_path;
    const second = (await pareJson(["trim", first, "--keep", "0"], { home })).new_path;
    const found = succeeded(await pare(["recall", "--find", "Quota", "exceeded", "--session", second], { home }));
    assert.match(found, /^\d{6}:\d+[a-z]{3} .*make deploy.*\n +\d+: error: quota exceeded in eu-west\n.*quota\.md/);
    assert(await referenceOf(second, "checkRows4", home));

    const ref = found.split(" ")[0], parts = succeeded(await pare(["recall", ref, "--find", "eu-west"], { home }));
    assert.match(parts, /make deploy[^]*\n\d+- .*before\(rows\[39\].*\n\d+: error: quota.*\n\d+- .*after\(rows\[0\]/);
    assert.doesNotMatch(parts, /rows\[20\]/);

    const deploy = (await pareRecords(["ls-turns", second], { home })).find(({ preview }) => preview === "Deploy");
    const third = (await pareJson(["delete", second, "--turn", String(deploy.turn)], { home })).new_path;
    assert.equal(await referenceOf(third, "quota", home), undefined);
    assert.equal((await pare(["recall", `${ref.split(":")[0]}:quotaRows`, "--session", third], { home })).code, 1);
    assert(await referenceOf(third, "readRows0", home));
  });

  Deno.test(`${dialect.label ?? dialect.name}: a log's range prints its own steps from the originals, at greater length`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, [DEPLOY, ...workingStory(12)]);
    const first = (await pareJson(["trim", path], { home })).new_path;
    const second = (await pareJson(["trim", first, "--keep", "0", "--no-index"], { home })).new_path;
    assert.doesNotMatch(await liveText(second), /eu-west/);
    const printed = succeeded(await pare(["recall", (await rangesIn(second))[0]], { home }));
    assert.match(printed, /make deploy.*quota exceeded in eu-west[^]*quota\.md.*quotaRows/);
    assert.doesNotMatch(printed, /part0|Deployed|<pare-note>/);
  });
}

Deno.test("a range stays right when its source has gone on, been rewound and been compacted", async () => {
  using home = scratch();
  const story = [DEPLOY, ...workingStory(3)], { path, id } = install(home, claude, story);
  const [range] = await rangesIn((await pareJson(["trim", path], { home })).new_path);
  const before = succeeded(await pare(["recall", range], { home }));
  install(home, claude, [...story, { summary: "All done" }, ...workingStory(2)], { id });
  assert.equal(succeeded(await pare(["recall", range], { home })), before);
});

Deno.test("a log's reference works without its tag in the session that has the log", async () => {
  using home = scratch();
  const { path } = install(home, claude, [DEPLOY, ...workingStory(3)]);
  const fork = (await pareJson(["trim", path], { home })).new_path;
  const [tag, bare] = (await referenceOf(fork, "eu-west", home)).split(":");
  assert.match(succeeded(await pare(["recall", bare, "--session", fork], { home })), /eu-west/);
  assert.match((await pare(["recall", "9999zzz", "--session", fork], { home })).stderr, /is not a reference/);
  assert.match((await pare(["recall", `${tag}:${parseInt(bare)}`], { home })).stderr, /is not a reference/);
});

Deno.test("what --find prints has a bounded size, however much matches", async () => {
  using home = scratch();
  const wide = bash("cat wide", Array(200).fill(`${"x".repeat(900)} needle ${"y".repeat(900)}`).join("\n"));
  const { path } = install(home, claude, [turn("Look", "Seen.", Array(20).fill(wide)), ...workingStory(2)]);
  const fork = (await pareJson(["trim", path], { home })).new_path;
  const found = succeeded(await pare(["recall", "--find", "needle", "--session", fork], { home }));
  assert(found.length < 8000 && found.includes("The best 8 of 20"), found);
  assert(succeeded(await pare(["recall", found.split(" ")[0], "--find", "needle"], { home })).length < 14_000);
});

Deno.test("an image that is recalled twice is one file", async () => {
  using home = scratch();
  const { path } = install(home, claude, [
    turn("Look", "Seen.", [{ ...read("a.png", listing("picture")), image: true }]),
    ...workingStory(3),
  ]);
  const ref = await referenceOf((await pareJson(["trim", path], { home })).new_path, "a.png", home);
  const env = { TMPDIR: home.join("tmp"), TEMP: home.join("tmp") };
  for (let times = 0; times < 2; times++) {
    assert.match(succeeded(await pare(["recall", ref], { home, env })), /Saved to .*\.png/);
  }
  assert.equal(home.files().filter((file) => file.endsWith(".png")).length, 1);
});

for (const dialect of ALL_DIALECTS) {
  Deno.test(`${dialect.label ?? dialect.name}: summarised steps are still found after trims, unless they were deleted`, async () => {
    using home = scratch();
    const detour = turn("Detour", "No good.", [bash("try it", "abandoned")]);
    const { path } = install(home, dialect, [DEPLOY, detour, compaction("Summary"), ...workingStory(4)]);
    const files = [path];
    for (const edit of [["delete", "--turn", "1"], ["trim", "--keep", "6"], ["trim", "--keep", "0"]]) {
      files.push((await pareJson([...edit, files.at(-1)], { home })).new_path);
    }
    const last = files.pop();
    for (const file of files) Deno.removeSync(file);
    const ref = await referenceOf(last, "eu-west", home);
    assert.match(succeeded(await pare(["recall", ref, "--session", last], { home })), /quota exceeded/);
    assert.equal(await referenceOf(last, "abandoned", home), undefined);
  });
}

Deno.test("a range of a Codex session is printed in no more than Codex sends whole", async () => {
  using home = scratch();
  const steps = Array.from({ length: 40 }, (_, n) => bash(`make ${n}`, listing(`rows${n}`)));
  const { path } = install(home, codex, [turn("Build", "Built.", steps)]);
  const fork = (await pareJson(["trim", path, "--keep", "0"], { home })).new_path;
  const printed = succeeded(await pare(["recall", (await rangesIn(fork))[0]], { home }));
  // The last step is in a log of its own, with the state.
  assert.match(printed, /make 0 [^]*make 38 /);
  assert.ok(printed.length > 6000 && Buffer.byteLength(printed) < 11_900);
});

Deno.test("two phrases are found that each span a line end", async () => {
  using home = scratch();
  const { path } = install(home, claude, [
    turn("Count", "Done.", [bash("count", `one\ntwo\nthree\nfour\n${listing("rows")}`)]),
  ]);
  const fork = (await pareJson(["trim", path, "--keep", "0"], { home })).new_path;
  assert(await referenceOf(fork, '"one\ntwo" "three\nfour"', home));
});
