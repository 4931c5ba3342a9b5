import assert from "node:assert/strict";
import { claude } from "../../support/dialects/mod.ts";
import { scratch } from "../../support/scratch.ts";
import { install, turn, workingStory } from "../../support/story.ts";
import { ended, launch, terminalTest } from "./terminal.ts";

terminalTest("a key opens and closes the steps, and the view stays where it is", async () => {
  using home = scratch();
  const { id } = install(home, claude, workingStory(12));
  using tmux = launch(home, `pare read ${id} --at @0`);
  await tmux.until("3 tool steps");
  tmux.press("s");
  assert.match(await tmux.until("│ 1 "), /turn 0[^]*readRows0/);
  tmux.press("Space", "Space", "s");
  assert.match(await tmux.until("3 tool steps"), /answer 0/);
  tmux.press("q");
  await ended(tmux);
});

terminalTest("the width lasts until the next start, and a change of the setting replaces it", async () => {
  using home = scratch();
  const { id } = install(home, claude, [turn("Go", "x".repeat(200))]);
  async function widthAfter(...keys) {
    using tmux = launch(home, `pare read ${id} --at @0`);
    await tmux.until("xxx");
    for (const key of keys) tmux.press(key);
    const width = (await tmux.until(keys.length ? "Reading width" : "xxx")).match(/xx+/)[0].length + 2;
    tmux.press("q");
    await ended(tmux);
    return width;
  }
  home.write(".config/pare/config.jsonc", '{ "readingWidth": 60 }');
  assert.deepEqual([await widthAfter("-"), await widthAfter()], [50, 50]);
  home.write(".config/pare/config.jsonc", '{ "readingWidth": 70 }');
  assert.equal(await widthAfter(), 70);
});
