import assert from "node:assert/strict";
import { DIALECTS } from "../../support/dialects/mod.ts";
import { pareJson } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, install, listing, turn, workingStory } from "../../support/story.ts";
import { ended, launch, terminalTest } from "./terminal.ts";

const [claude, codex] = DIALECTS;

function twoProjects(home) {
  home.mkdir("shop/.git");
  const here = install(home, claude, [turn("Fix the cart", "Fixed."), turn("Now ship it", "Shipped.")], {
    cwd: home.mkdir("shop/api"),
  });
  install(home, codex, [turn("Write the post", "Written.")], { cwd: home.mkdir("blog") });
  return { ...here, cwd: home.join("shop") };
}

terminalTest("the list shows this project by day, with the selected session's details and a key for all", async () => {
  using home = scratch();
  const { id, cwd } = twoProjects(home);
  using tmux = launch(home, "pare", { cwd });
  const screen = await tmux.until(/Last answer +Shipped/);
  assert.match(screen, /1 June 2026\n> . Fix the cart\n +api · .*\d\d:\d\d/);
  assert.match(screen, new RegExp(`${id}.*\n Folder +~/shop/api\n Last prompt +Now ship it`));
  assert.doesNotMatch(screen, /Write the post/);
  tmux.press("a");
  await tmux.until("Write the post");
  tmux.press("?");
  await tmux.until("All projects, or this one");
});

terminalTest("a search looks through all projects as it is typed, and Escape ends it", async () => {
  using home = scratch();
  using tmux = launch(home, "pare", { cwd: twoProjects(home).cwd });
  await tmux.until("Fix the cart");
  tmux.type("/POST");
  assert.doesNotMatch(await tmux.until("> ◆ Write the post"), /Fix the cart/);
  tmux.type(" zzqq");
  await tmux.until("lacks: zzqq");
  tmux.type(" qqzz");
  await tmux.until("No session matches");
  tmux.press("Escape");
  await tmux.until("Fix the cart");
  tmux.press("/", "x", "Escape", "q");
  await ended(tmux);
});

terminalTest(
  "the list is read again on a key and when a worktree appears, and a fork leads to its origin",
  async () => {
    using home = scratch();
    const { path, cwd } = twoProjects(home);
    using tmux = launch(home, "pare", { cwd });
    await tmux.until("1 session");
    await pareJson(["delete", path, "--from-bottom", "1"], { home });
    tmux.press("R", "g");
    await tmux.until(/Fork of +\w{8} Fix the cart/);
    tmux.press("o");
    await tmux.until(/> . Fix the cart/);
    home.write("blog/.git", `gitdir: ${cwd}/.git/worktrees/blog\n`);
    home.write("shop/.git/worktrees/blog/gitdir", `${home.join("blog/.git")}\n`);
    assert.match(await tmux.until("Write the post"), /> . Fix the cart/);
  },
);

terminalTest("the reader opens at the end, follows a running session and changes its width", async () => {
  using home = scratch();
  const story = workingStory(12), { id } = install(home, claude, story);
  using tmux = launch(home, "pare");
  await tmux.until("prompt 0");
  tmux.press("Enter");
  assert.doesNotMatch(await tmux.until("following"), /answer 0/);
  install(home, claude, [...story, turn("More", "word ".repeat(13).trim())], { id });
  await tmux.until(/(word ){12}word\n/);
  tmux.press("-", "-", "-");
  await tmux.until(/word\n +word word/);
  tmux.press("g");
  await tmux.until("answer 0");
});

terminalTest("a session's id is copied through the terminal and the clipboard command, and it resumes", async () => {
  using home = scratch();
  const { id, cwd } = twoProjects(home);
  for (const name of ["xclip", "pbcopy"]) home.write(`bin/${name}`, "#!/bin/sh\ncat > ~/copied\n", { mode: 0o755 });
  home.write("bin/claude", '#!/bin/sh\necho "$* in ${PWD##*/}"\n', { mode: 0o755 });
  using tmux = launch(home, "pare", { cwd });
  await tmux.until("Fix the cart");
  tmux.press("c");
  await tmux.until(`Copied ${id}`);
  assert.equal(tmux.run("show-buffer"), id);
  tmux.press("r");
  assert.match(await ended(tmux), new RegExp(`--resume ${id} in api`));
  assert.equal(home.read("copied"), id);
});

terminalTest("a search finds words deep in a session, and Enter lands on them, as read --at does", async () => {
  using home = scratch();
  const output = `${listing("before")}\nerror: zebra crossing\n${listing("after")}`;
  const story = [...workingStory(20), turn("Why?", "A giraffe.", [bash("make", output)]), ...workingStory(20)];
  const { id } = install(home, claude, story);
  using tmux = launch(home, `pare && pare read ${id} --at 163`);
  await tmux.until("prompt 0");
  tmux.type("/zebra crossing");
  tmux.press("Enter", "Enter");
  await tmux.until(/^ +error: zebra crossing$/m);
  tmux.press("q", "Escape");
  await tmux.until(/1 June 2026/);
  tmux.type("/giraffe");
  await tmux.until("Claude Code: A giraffe.");
  tmux.press("Enter", "Enter");
  await tmux.until(/▸ @163\n +Claude Code.*\n +A giraffe/);
  tmux.press("q");
  await tmux.until("1 session");
  tmux.press("q");
  await tmux.until(/▸ @163/);
  tmux.press("q");
  await ended(tmux);
});

terminalTest("with no sessions at all the list says so, and its keys do no harm", async () => {
  using home = scratch();
  using tmux = launch(home, "pare");
  await tmux.until("No sessions were found");
  tmux.press("j", "G", "a", "e", "r", "c", "Enter");
  await tmux.until("No session is selected");
  tmux.press("q");
  await ended(tmux);
});

terminalTest("a lineage has one row until s shows its members, and x removes a session after asking", async () => {
  using home = scratch();
  const source = install(home, claude, workingStory(5)), { new_path } = await pareJson(["trim", source.path], { home });
  using tmux = launch(home, "pare");
  assert.doesNotMatch(await tmux.until(/1 session\b/), /superseded by/);
  tmux.press("s");
  await tmux.until("superseded by");
  tmux.press("s", "x");
  await tmux.until(/Remove ".trimmed. prompt 0.*\(y\/n\)/);
  tmux.press("n", "x", "y");
  assert.match(await tmux.until("Undo with: pare undo"), /> . prompt 0/);
  assert.deepEqual((await pareJson(["rollback", "--list"], { home })).map(({ path }) => path), [new_path]);
});
