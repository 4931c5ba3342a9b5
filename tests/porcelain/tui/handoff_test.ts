import assert from "node:assert/strict";
import { claude } from "../../support/dialects/mod.ts";
import { scratch } from "../../support/scratch.ts";
import { install, workingStory } from "../../support/story.ts";
import { ended, forksIn, launch, terminalTest } from "./terminal.ts";

terminalTest("H hands a session to the agent that is chosen, and the list then has both", async () => {
  using home = scratch();
  const { path } = install(home, claude, workingStory(3));
  using tmux = launch(home, "pare");
  await tmux.until("prompt 0");
  tmux.press("H");
  assert.doesNotMatch(await tmux.until(/1 +\S+ Codex/), /\d +\S+ Claude Code/);
  tmux.press("1");
  await tmux.until("Resume it now?");
  tmux.press("n");
  await tmux.until("[from Claude Code] prompt 0");
  tmux.press("q");
  assert.match(await ended(tmux), /codex resume/);
  assert.match(forksIn(home, path).join(), /^[^,]*\.codex\/sessions\/[^,]*$/);
});
