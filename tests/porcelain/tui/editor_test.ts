import assert from "node:assert/strict";
import { DIALECTS } from "../../support/dialects/mod.ts";
import { liveText } from "../../support/inspect.ts";
import { pareJson, shell, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, install, listing, read, turn, workingStory } from "../../support/story.ts";
import { comparable, ended, forksIn, launch, terminalTest } from "./terminal.ts";

const [claude] = DIALECTS;

async function save(tmux) {
  tmux.press("s");
  await tmux.until(/Will (remove|fold|shorten)/);
  tmux.press("y");
  await tmux.until("Resume it now?");
}

for (const dialect of DIALECTS) {
  terminalTest(`from the list to a saved ${dialect.name} fork, which equals the command line's`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, workingStory(4).map((spec, n) => n ? spec : turn("Tidy up", "Done.")));
    using tmux = launch(home, "pare");
    await tmux.until("Tidy up");
    tmux.press("Enter");
    await tmux.until("answer 3");
    tmux.press("e");
    await tmux.until("Turns 4");
    tmux.press("X", "G", "k", "k", "d", "Space");
    const header = await tmux.until(/Turns 4 → 2 +Tokens [\d,]+ → \d/);
    await save(tmux);
    tmux.press("n");
    await tmux.until("[cut] Tidy up");
    tmux.press("q");
    assert.match(await ended(tmux), /The source is unchanged/);
    const [fork, ...others] = forksIn(home, path);
    const record = await pareJson(["cut", path, "--turn", "1-2", "--yes"], { home });
    assert.deepEqual(others, []);
    assert.deepEqual(comparable(fork, path), comparable(record.new_path, path));
    assert.equal(Number(/Tokens \S+ → (\S+)/.exec(header)[1].replaceAll(",", "")), record.context_tokens_after);
  });

  terminalTest(`trim -i, saved unchanged, writes the ${dialect.name} fork that trim writes`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, workingStory(5));
    using tmux = launch(home, `pare trim -i ${path}`);
    await tmux.until("◇ part");
    tmux.press("l");
    await tmux.until("◇ fold");
    await save(tmux);
    tmux.press("n");
    await ended(tmux);
    const [fork] = forksIn(home, path), record = await pareJson(["trim", path], { home });
    assert.deepEqual(comparable(fork, path), comparable(record.new_path, path));
  });
}

terminalTest("a turn that is dropped in trim -i leaves nothing of its folded steps", async () => {
  using home = scratch();
  const { path } = install(home, claude, workingStory(6));
  assert.match(Deno.readTextFileSync((await pareJson(["trim", path], { home })).new_path), /part0\.ts/);
  const earlier = forksIn(home);
  using tmux = launch(home, `pare trim -i ${path}`);
  await tmux.until("◇ part");
  tmux.press("x");
  await save(tmux);
  const text = Deno.readTextFileSync(forksIn(home, ...earlier)[0]);
  assert.doesNotMatch(text, /Rows0|(?<!removed here edited src\/)part0\.ts/);
  assert.match(text, /part1\.ts/);
});

terminalTest("--explain prints a pipeline that writes the fork which the same marks save", async () => {
  using home = scratch();
  const { path } = install(home, claude, workingStory(4));
  const keys = ["f", "j", "z", "j", "l", "j", "j", "x"];
  using explaining = launch(home, `pare pick ${path} --no-suggest --explain > pipeline`);
  await explaining.until("Turns 4");
  explaining.press(...keys, "Enter");
  await explaining.until("print the pipeline");
  explaining.press("y");
  await ended(explaining);
  assert.deepEqual(forksIn(home, path), []);
  using saving = launch(home, `pare pick ${path} --no-suggest --json > record`);
  await saving.until("Turns 4");
  saving.press(...keys, "s", "y");
  await ended(saving);
  const piped = JSON.parse(succeeded(await shell(home.read("pipeline"), { home })));
  const fork = JSON.parse(home.read("record")).new_path;
  assert.deepEqual(comparable(fork, path), comparable(piped.new_path, path));
  assert.doesNotMatch(Deno.readTextFileSync(fork), /total40 = readRows[012]/);
  assert.match(Deno.readTextFileSync(fork), /checkRows2/);
});

terminalTest(
  "suggested, own and pulled-in marks differ without colour, and a suggestion gives its reason",
  async () => {
    using home = scratch();
    const story = [
      turn("Look", "Seen.", [read("big.ts", listing("big", 400)), bash("ls", "a b")]),
      turn("Thanks", "Bye."),
    ];
    const { path } = install(home, claude, story);
    using tmux = launch(home, `pare pick ${path}`, { env: { NO_COLOR: "1" } });
    assert.match(await tmux.until(/Suggested:\s+takes/), /> ◇ fold +▸ Read big.ts/);
    tmux.press("l", "G", "x");
    const screen = await tmux.until(/● drop ▸ 1 Thanks/);
    assert.match(screen, /◇ fold +Read .*\n +↳ fold +result/);
    // deno-lint-ignore no-control-regex
    assert.doesNotMatch(tmux.screen({ styled: true }), /\x1b\[(\d+;)*(3[0-8]|9\d)m/);
    tmux.press("u");
    await tmux.until(/> +▸ 1 Thanks/);
  },
);

terminalTest("a range, sorting by weight and a search in the full text lead to the rows to mark", async () => {
  using home = scratch();
  const story = [...workingStory(3), turn("heavy", "Yes.", [bash("cat log", `${listing("log", 300)}\nneedle 密钥`)])];
  const { path } = install(home, claude, story);
  using tmux = launch(home, `pare pick ${path} --no-suggest`);
  await tmux.until("Turns 4");
  tmux.press("v", "j", "x");
  await tmux.until("Turns 4 → 2");
  tmux.press("w");
  await tmux.until(/─\n> +▸ 3 heavy/);
  tmux.type("/NEEDLE 密\rz");
  assert.match(await tmux.until(/> ● stub +▸ Bash cat log/), /needle 密钥/);
  tmux.press("o");
  await tmux.until(/rows\[299\].*\n needle 密钥/);
});

for (const keys of [["q"], ["C-c"], ["s", "q"], ["s", "C-c"]]) {
  terminalTest(`${keys.join(" then ")} writes nothing and restores the terminal`, async () => {
    using home = scratch();
    const { path } = install(home, claude, workingStory(3)), before = [...home.files(), "modes"];
    using tmux = launch(home, `pare pick ${path} --no-suggest`);
    await tmux.until("Turns 3");
    tmux.press("x", ...keys.slice(0, -1));
    await tmux.until(keys.length > 1 ? "Will remove" : "● drop");
    tmux.press(keys.at(-1));
    await ended(tmux);
    assert.deepEqual(home.files(), before);
  });
}

terminalTest("a dry run goes through the review and writes nothing", async () => {
  using home = scratch();
  const { path } = install(home, claude, workingStory(3));
  using tmux = launch(home, `pare pick ${path} --no-suggest --dry-run`);
  await tmux.until("Turns 3");
  tmux.press("x", "s", "y");
  assert.match(await ended(tmux), /Dry run: nothing was written/);
  assert.deepEqual(forksIn(home, path), []);
});

terminalTest("marks that cannot be saved are refused with the cause, and stay", async () => {
  using home = scratch();
  const { path } = install(home, claude, workingStory(2));
  using tmux = launch(home, `pare pick ${path} --no-suggest`);
  await tmux.until("Turns 2");
  tmux.press("v", "G", "x", "s");
  assert.match(await tmux.until(/no conversation/), /2 marks/);
  tmux.press("x");
  await save(tmux);
});

terminalTest("the saved fork is resumed in its folder, and the agent gets every key from then on", async () => {
  using home = scratch();
  const { path } = install(home, claude, workingStory(3), { cwd: home.mkdir("shop") });
  const agent = '#!/bin/sh\necho "$2 in ${PWD##*/}"; read -r line; echo "heard $line"\n';
  home.write("bin/claude", agent, { mode: 0o755 });
  using tmux = launch(home, `pare pick ${path} --no-suggest`);
  await tmux.until("Turns 3");
  tmux.press("x");
  await save(tmux);
  tmux.press("y");
  const [, id] = /(\S+) in shop/.exec(await tmux.until(" in shop"));
  tmux.enter("hello");
  assert.match(await ended(tmux), /heard hello/);
  assert.ok(forksIn(home, path)[0].endsWith(`${id}.jsonl`));
});

terminalTest(
  "thinking that a mark makes invalid is shown as pulled in, and --in-place rewrites the session",
  async () => {
    using home = scratch();
    const story = [...workingStory(2), { prompt: "Why?", responses: [{ thinking: "pondering", text: "Because." }] }];
    const { path } = install(home, claude, story);
    using tmux = launch(home, `pare pick ${path} --no-suggest --in-place`);
    await tmux.until("Turns 3");
    tmux.press("x", "G", "l");
    await tmux.until(/↳ drop +thinking pondering/);
    await save(tmux);
    tmux.press("q");
    assert.match(await ended(tmux), /pare rollback/);
    assert.deepEqual(forksIn(home), [path]);
    assert.doesNotMatch(Deno.readTextFileSync(path), /pondering|prompt 0/);
  },
);

terminalTest("a note that is typed on a dropped turn stands in the fork as the command line's does", async () => {
  using home = scratch();
  const { path } = install(home, claude, workingStory(3));
  using tmux = launch(home, `pare pick ${path} --no-suggest`);
  await tmux.until("Turn 0");
  tmux.press("j", "a");
  await tmux.until("Press x first");
  tmux.press("x", "a", "no", "Space", "gain", "Enter");
  await tmux.until("+ Note: no gain");
  await save(tmux);
  const [fork] = forksIn(home, path);
  const typed = await pareJson(["delete", path, "--turn", "1", "--note", "no gain"], { home });
  assert.equal(await liveText(fork), await liveText(typed.new_path));
  assert.match(await liveText(fork), /no gain/);
});
