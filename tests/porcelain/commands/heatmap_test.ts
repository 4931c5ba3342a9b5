import assert from "node:assert/strict";
import { claude, DIALECTS } from "../../support/dialects/mod.ts";
import { pare, pareJson, shell, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { compaction, install, listing, read, turn } from "../../support/story.ts";

const reading = (prompt, lines) => turn(prompt, "Read.", [read("a.ts", listing("rows", lines))]);
const STORY = [reading("compacted", 1500), compaction("Summary"), reading("light", 20), reading("heavy", 800)];

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.name}: scripts get turns by tokens, and people by context`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, STORY);
    const order = async (...flags) =>
      (await pareJson(["heatmap", path, ...flags], { home })).turns.map(({ preview }) => preview);
    assert.deepEqual(await order(), ["compacted", "heavy", "light"]);
    assert.deepEqual(await order("--sort", "context", "--limit", "2"), ["heavy", "light"]);
    const text = succeeded(await pare(["heatmap", path], { home }));
    // Some clients send the prompts from before a compaction again.
    assert.match(text, /█+ +heavy\n.* light\n.*(saves nothing| 1 +▏) +compacted\n/);
    assert.match(
      succeeded(await shell(`${/pare cut .* --turn .*/.exec(text)[0]} -n`, { home })),
      /- turn 2 @\d+ +heavy/,
    );
    const [, step] = /heaviest steps:\n.*\n +(@\d+) /.exec(text);
    assert.match(succeeded(await pare(["cut", step, path, "-n"], { home })), /^Will remove 1 step:[^]*\(9\d% less\)/);
  });
}

Deno.test("twenty turns are shown by default, and the total counts them all", async () => {
  using home = scratch();
  const { path } = install(home, claude, Array.from({ length: 25 }, (_, n) => turn(`prompt ${n}`, "Done.")));
  const { turns, total_tokens } = await pareJson(["heatmap", path], { home });
  assert.equal(turns.length, 20);
  assert.equal(total_tokens, (await pareJson(["info", path], { home })).estimated_tokens);
});
