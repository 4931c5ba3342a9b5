import assert from "node:assert/strict";
import { dirname } from "pathe";
import { Tmux, type TmuxOptions } from "../../../scripts/screenshot/tmux.ts";
import { lacks } from "../../support/lacks.ts";
import { PARE_BIN } from "../../support/run_pare.ts";
import { type Scratch, scratchEnv } from "../../support/scratch.ts";

/** A test that needs tmux, which Windows lacks. */
export function terminalTest(name: string, fn: () => Promise<void>) {
  Deno.test({ name, fn, ignore: lacks("tmux") });
}

/** Runs a shell line in tmux, with `pare` and the home's `bin` on the PATH. It then prints `exit STATUS`. */
export function launch(home: Scratch, line: string, options: Partial<TmuxOptions> = {}) {
  const env = scratchEnv(home.path), PATH = [home.join("bin"), dirname(PARE_BIN), env.PATH].join(":");
  const tmux = new Tmux({ cwd: home.path, ...options, env: { ...env, PATH, ...options.env } });
  tmux.enter(`stty -g > ~/modes; ${line}; echo "exit $?"`);
  return tmux;
}

/** Waits for the program to end, and checks that the terminal is as it was before. */
export async function ended(tmux: Tmux, status = 0) {
  const screen = await tmux.until(/exit \d/);
  assert.match(screen, new RegExp(`exit ${status}`));
  assert.equal(tmux.run("display", "-p", "#{alternate_on} #{cursor_flag} #{wrap_flag}").trim(), "0 1 1");
  tmux.enter(`stty -g | cmp -s - ~/modes; echo "modes $?"`);
  assert.match(await tmux.until(/modes \d/), /modes 0/);
  return screen;
}

/** The session files of a home, apart from these. */
export function forksIn(home: Scratch, ...sources: string[]) {
  return home.files().map((name) => home.join(name))
    .filter((path) =>
      path.endsWith(".jsonl") && /\/\.(claude|codex|pi|copilot)\//.test(path) && !sources.includes(path)
    );
}

/** A fork's lines without what differs between any two forks: ids that the source lacks, and the time. */
export function comparable(fork: string, source: string) {
  const original = Deno.readTextFileSync(source), text = Deno.readTextFileSync(fork);
  const fresh = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|\b[\da-f]{8}\b|\d{4}-\d\d-\d\dT[\d:.]+Z| · [\da-f]{4}\b/g;
  return text.replace(fresh, (value) => original.includes(value) ? value : "NEW").split("\n");
}
