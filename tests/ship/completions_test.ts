import assert from "node:assert/strict";
import { SUMMARIES } from "../../porcelain/cli/routes.ts";
import { claude } from "../support/dialects/claude.ts";
import { lacks } from "../support/lacks.ts";
import { pare, run, succeeded } from "../support/run_pare.ts";
import { scratch } from "../support/scratch.ts";
import { install, turn } from "../support/story.ts";

const ID = "1e0a84da-0000-4000-8000-000000000000";

const writeSession = (home, id) => install(home, claude, [turn("Fix the \x1b[31mbuild: now", "Done.")], { id });

const SHELLS = {
  bash: { start: "bash --norc", setUp: 'eval "$(pare completions bash)"' },
  zsh: { start: "zsh -f", setUp: 'autoload compinit; compinit -u; eval "$(pare completions zsh)"' },
  fish: { start: "fish --no-config", setUp: "pare completions fish | source" },
};

/** What is typed before Tab, and the arguments that the line then has. */
const LINES = {
  "hea": "heatmap",
  "help ls-b": "help ls-blocks",
  "trim --bud": "trim --budget",
  "trim --tool cla": "trim --tool claude",
  "trim --tool=cla": "trim --tool=claude",
  "trim --keep 3 1e": `trim --keep 3 ${ID}`,
  "trim --session=1e": `trim --session=${ID}`,
  "trim ./saved": "trim ./saved session.jsonl",
  "write-fork --output=sav": "write-fork --output=saved session.jsonl",
  "trim ~/sav": "trim HOME/saved session.jsonl",
  "trim --keep sav": "trim --keep sav",
  "completions z": "completions zsh",
};

for (const [name, { start, setUp }] of Object.entries(SHELLS)) {
  const ignore = lacks(name, "tmux");
  Deno.test(`Tab in ${name} completes commands, flags, values, session ids and paths`, { ignore }, async () => {
    using home = scratch();
    writeSession(home, ID);
    home.write("saved session.jsonl", "");
    home.write("heard", "");
    home.write("hear", '#!/bin/sh\nshift; echo "$*" >> heard\n', { mode: 0o755 });
    const tmux = async (...args) => succeeded(await run("tmux", ["-S", home.join("socket"), ...args], { home }));
    const lines = () => home.read("heard").replaceAll(home.path, "HOME").split("\n").slice(0, -1);
    // Each line is run as arguments of ./hear, which writes them down.
    const enter = async (...keys) => {
      const count = lines().length;
      await tmux("send-keys", ...keys, "C-a", "./hear ", "Enter");
      for (let tries = 0; lines().length === count; tries++) {
        if (tries > 600) assert.fail(await tmux("capture-pane", "-p"));
        await new Promise((resolve) => setTimeout(resolve, 50));
      }
    };
    await tmux("new-session", "-d", start);
    try {
      await enter(`set up; ${setUp}`);
      for (const typed of Object.keys(LINES)) await enter(`pare ${typed}`, "Tab");
    } finally {
      await tmux("kill-server");
    }
    assert.deepEqual(lines().slice(1), Object.values(LINES));
  });
}

const offered = async (words, home?) =>
  succeeded(await pare(["completions", "zsh", "--complete", "--", ...words], { home })).split("\n").slice(0, -1);

Deno.test("every command is offered with its summary", async () => {
  assert.deepEqual(await offered([""]), [...SUMMARIES].map((pair) => pair.join("\t")));
});

Deno.test("a session is offered with its title as plain text, unless the shell would run its id", async () => {
  using home = scratch();
  writeSession(home, ID);
  writeSession(home, "1e$(date)");
  assert.deepEqual(await offered(["trim", "1e"], home), [`${ID}\tFix the build: now`]);
});

Deno.test("an unknown shell is refused with the known ones", async () => {
  const { code, stderr } = await pare(["completions", "tcsh"]);
  assert.deepEqual([code, stderr], [1, 'pare: "tcsh" is not one of bash, zsh, fish\n']);
});
