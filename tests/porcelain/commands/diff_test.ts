import assert from "node:assert/strict";
import { ALL_DIALECTS, claude } from "../../support/dialects/mod.ts";
import { locate } from "../../support/inspect.ts";
import { pare, pareJson, pareRecords, shell, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, install, listing, readRecords, toLines, turn, workingStory } from "../../support/story.ts";

const spoken = ({ lost }) => lost.filter(({ role }) => role !== "system");

/** Appends a turn, as if it had been written some days from now. */
function carryOn(path, dialect, story, days) {
  const setting = { id: crypto.randomUUID(), cwd: "/", start: Date.now() + days * 86_400_000, usage: 1000 };
  const earlier = workingStory(9), known = dialect.records(earlier, setting).length;
  Deno.writeTextFileSync(path, toLines(dialect.records([...earlier, ...story], setting).slice(known)), {
    append: true,
  });
}

for (const dialect of ALL_DIALECTS) {
  Deno.test(`${dialect.label ?? dialect.name}: diff names the very turn that was deleted, among turns with the same words`, async () => {
    using home = scratch();
    const same = turn("again", "Done.", [bash("make", "ok")]),
      { path, id } = install(home, dialect, [same, same, same]);
    const [, { anchor_idx, indices }] = await pareRecords(["ls-turns", path], { home });
    const fork = await pareJson(["delete", path, "--indices", String(anchor_idx)], { home });
    const diff = await pareJson(["diff", fork.new_path], { home });
    assert.deepEqual([diff.origin_id, diff.origin_path], [id, path]);
    assert.deepEqual(diff.lost.map(({ index, change }) => [index, change]), indices.map((index) => [index, "removed"]));
    assert.equal(diff.lost_context_tokens, fork.context_tokens_before - fork.context_tokens_after);
    assert.match(
      succeeded(await pare(["diff", fork.new_path], { home })),
      /^Messages: \d+ removed[^]*removed +@\d+ +user +\d+ +again/,
    );
  });

  Deno.test(`${dialect.label ?? dialect.name}: a trim's steps are folded, and no prompt or answer is lost`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, workingStory(6)), fork = await pareJson(["trim", path], { home });
    const lost = spoken(await pareJson(["diff", fork.new_path], { home }));
    assert.deepEqual([...new Set(lost.map(({ change }) => change))], ["folded"]);
    assert.ok(lost.some(({ preview }) => preview.includes("readRows0")));
    assert.ok(!lost.some(({ preview }) => /^(prompt|answer) \d/.test(preview)));
  });

  Deno.test(`${dialect.label ?? dialect.name}: the origin is found beside a fork that was moved with it`, async () => {
    using home = scratch(), elsewhere = scratch();
    const { path } = install(home, dialect, workingStory(2));
    const fork = await pareJson(["cut", String((await locate(path, "answer 0")).number), path, "-y"], { home });
    const [origin, moved] = [path, fork.new_path].map((file) =>
      elsewhere.write(file.replace("/events.", ".").split("/").at(-1), Deno.readFileSync(file))
    );
    assert.equal((await pareJson(["diff", moved], { home: elsewhere })).origin_path, origin);
  });

  // An export has a call and its result in one message, and cannot be appended to.
  if (dialect.file) continue;

  Deno.test(`${dialect.label ?? dialect.name}: a stubbed result or image is shortened, by what the stub saved`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, [{ ...turn("See this", "Seen."), image: true }, ...workingStory(1)]);
    const { index } = await locate(path, "readRows0"), blocks = await pareRecords(["ls-blocks", path], { home });
    const stubs = blocks.filter((block) => block.index === index || block.kind === "image");
    const stdin = stubs.map((block) => ({ ...block, op: "stub" }));
    const fork = JSON.parse(
      succeeded(await shell("pare pair-closure | pare relink | pare write-fork", { home, stdin })),
    );
    const lost = spoken(await pareJson(["diff", fork.new_path], { home }));
    assert.deepEqual(lost.map(({ index, change }) => [index, change]), stubs.map(({ index }) => [index, "shortened"]));
    assert.ok(lost[1].context_tokens > 0 && lost[1].context_tokens < stubs[1].context_tokens);
  });

  Deno.test(`${dialect.label ?? dialect.name}: what the fork or the origin gains later changes no loss`, async () => {
    using home = scratch();
    const last = turn("run it", "It ran."), { path } = install(home, dialect, [turn("first", "First."), last]);
    const fork = await pareJson(["delete", path, "--indices", String((await locate(path, "run it")).index)], { home });
    carryOn(fork.new_path, dialect, [last], 1);
    carryOn(path, dialect, [turn("later", "Later."), last], 2);
    const diff = await pareJson(["diff", fork.new_path], { home });
    assert.deepEqual(spoken(diff).map(({ preview }) => preview), ["run it", "It ran."]);
    assert.deepEqual([diff.fork_continued, diff.origin_continued], [2, 4]);
  });
}

Deno.test("lines without ids or times are matched by content and order", async () => {
  using home = scratch();
  const lines = (...texts) =>
    toLines(texts.map((content, n) => ({ type: n % 2 ? "assistant" : "user", message: { content } })));
  const origin = home.write("origin.jsonl", lines("a", "ok", "b", "ok", "c", "ok"));
  const fork = home.write("fork.jsonl", lines("a", "ok", "c", "ok"));
  assert.deepEqual((await pareJson(["diff", fork, origin], { home })).lost.map(({ index }) => index), [2, 3]);
});

Deno.test("a session that was edited in place is compared with its snapshot", async () => {
  using home = scratch();
  const { path } = install(home, claude, [turn("first", "First."), turn("second", "Second.")]);
  assert.match((await pare(["diff", path], { home })).stderr, /is not a fork/);
  await pareJson(["cut", "3-4", path, "--yes", "--in-place"], { home });
  assert.deepEqual(spoken(await pareJson(["diff", path], { home })).map(({ preview }) => preview), [
    "second",
    "Second.",
  ]);
});

Deno.test("a fork whose origin is gone says so, and takes OTHER instead", async () => {
  using home = scratch();
  const { path, id } = install(home, claude, workingStory(2));
  const { new_path } = await pareJson(["delete", path, "--from-bottom", "1"], { home });
  const copy = home.write("copy.jsonl", toLines(readRecords(path)));
  Deno.removeSync(path);
  const { code, stderr } = await pare(["diff", new_path], { home });
  assert.equal(code, 1);
  assert.match(stderr, new RegExp(`${id}, is gone[^]*OTHER`));
  assert.equal((await pareJson(["diff", new_path, copy], { home })).lost[0].preview, "prompt 1");
  assert.match(succeeded(await pare(["diff", new_path, new_path], { home })), /lost nothing/);
});

Deno.test("the other commands know a log for what it is", async () => {
  using home = scratch();
  const work = Array.from({ length: 150 }, (_, n) => bash(`make target${n}`, listing(`error in rows${n}`)));
  const said = (text: string) => ({ text, steps: [bash("ls", listing("files"))] });
  const narrated = { prompt: "Go on", responses: [..."abcdefg"].map(said).concat({ text: "Done.", steps: [] }) };
  const { path } = install(home, claude, [
    narrated,
    turn("Build all", "Built.", work),
    turn("No, that is wrong", "Sorry."),
  ]);
  const fork = (await pareJson(["trim", path, "--budget", "14k"], { home })).new_path;
  const info = succeeded(await pare(["info", fork], { home }));
  assert.match(info, /logs +\S+ +\d+%[^]*The logs of earlier trims|Fold the old ones/);
  assert.doesNotMatch(info, /is conversation/);
  const trimmed = (await pareJson(["trim", path], { home })).new_path;
  assert((await pareJson(["info", trimmed], { home })).folded_steps > 150);
  assert.match(succeeded(await pare(["heatmap", trimmed], { home })), /log of 1\d\d folded steps/);
  const suggested = await pareJson(["suggest", trimmed, "--top", "0"], { home });
  assert.deepEqual(suggested.map(({ preview }) => preview), ["Built."]);
});
