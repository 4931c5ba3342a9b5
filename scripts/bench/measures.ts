// The measures that several files of cases share.
import { readdirSync } from "node:fs";
import { join } from "pathe";
import { quote } from "shlex";
import type { Bench, Input } from "./bench.ts";
import type { Measure } from "./case.ts";
import { type CommandLine, deno, run } from "./run.ts";

/** Stands for the session's path in a command. */
const SESSION = "SESSION";

function baseline(name: string): string {
  return join(import.meta.dirname!, "baselines", name);
}

/** Takes a reading, then removes the files that it left behind, such as forks, so that the next starts the same. */
export function tidily(bench: Bench, session: Input, take: (path: string) => number): number {
  const path = session.path();
  const folders = [bench.emptyHome, join(bench.folder, path.slice(bench.folder.length).split("/")[1])];
  const list = (): string[] =>
    folders.flatMap((top) => readdirSync(top, { recursive: true, encoding: "utf8" }).map((name) => join(top, name)));
  const before = new Set(list());
  try {
    return take(path);
  } finally {
    for (const made of list().sort().reverse()) if (!before.has(made)) Deno.removeSync(made);
  }
}

function pareLine(program: string, command: string, path: string): CommandLine {
  return [program, ...command.split(" ").map((word) => word === SESSION ? path : word)];
}

function label(command: string, input: Input): string {
  return `${command.replace(` ${SESSION}`, "")} (${input.name})`;
}

/** The time of a command such as `trim SESSION --json`. */
export function pareOn(bench: Bench, command: string, session: Input, program: string = bench.pare): Measure {
  return {
    name: label(command, session),
    take: () => tidily(bench, session, (path) => run(bench, pareLine(program, command, path)).ms),
  };
}

/** The time of a trim that archives nothing, because the folder in which it would do so is a file. */
export function trimWithoutArchive(bench: Bench, session: Input): Measure {
  const take = (path: string): number => run(bench, [bench.pare, "trim", path], { env: { XDG_STATE_HOME: path } }).ms;
  return { name: label("trim without the archive", session), take: () => tidily(bench, session, take) };
}

/** The time of a shell pipeline, in which `pare` and `SESSION` are filled in. */
export function pipelineOn(bench: Bench, name: string, pipeline: string, session: Input): Measure {
  const script = (path: string): string =>
    pipeline.replace(/\bpare\b|SESSION/g, (word) => quote(word === SESSION ? path : bench.pare));
  return {
    name: label(name, session),
    take: () =>
      tidily(bench, session, (path) => run(bench, ["bash", "--norc", "-o", "pipefail", "-c", script(path)]).ms),
  };
}

/** The time of a command that looks through the home folder with many sessions. What it stores goes elsewhere. */
export function pareAtHome(bench: Bench, command: string): Measure {
  const env = { XDG_CACHE_HOME: join(bench.folder, "cache"), XDG_STATE_HOME: join(bench.folder, "state") };
  const line = [bench.pare, ...command.split(" ")];
  return { name: command, take: () => run(bench, line, { home: bench.home.path(), env }).ms };
}

/** The time that ripgrep takes to search the home folder with many sessions. */
export function ripgrep(bench: Bench): Measure {
  const line = ["rg", "-uu", "-il", bench.word];
  return { name: line.join(" "), take: () => run(bench, [...line, bench.home.path()]).ms };
}

/** The most memory that a command holds, as GNU time reports it. `forkOf` makes the command's `FORK`. */
export function peakMemory(bench: Bench, command: string, session: Input, forkOf?: (path: string) => string): Measure {
  const report = join(bench.folder, "peak");
  const take = (path: string): number => {
    const line = pareLine(bench.pare, command, path).map((word) => word === "FORK" ? forkOf!(path) : word);
    run(bench, ["time", "-f", "%M", "-o", report, ...line]);
    return Number(Deno.readTextFileSync(report)) * 1024 / 1e6;
  };
  return { name: `memory of ${label(command, session)}`, unit: "MB", take: () => tidily(bench, session, take) };
}

/** A time divided by the size of its input. */
export function perMegabyte({ name, take }: Measure, input: Input): Measure {
  return { name: `${name} per MB`, take: async () => await take() / (Deno.statSync(input.path()).size / 1e6) };
}

export function emptyScript(bench: Bench): Measure {
  return { name: "empty script", take: () => run(bench, deno(baseline("empty.js"))).ms };
}

export function roundTrip(bench: Bench, session: Input): Measure {
  const take = (path: string): number => run(bench, deno(baseline("round_trip.js"), path, `${path}.copy`)).ms;
  return { name: label("round trip", session), take: () => tidily(bench, session, take) };
}

/** The time that tiktoken's Rust core spends counting, and nothing else. */
export function tiktoken(bench: Bench, session: Input): Measure {
  const vocabulary = join(bench.folder, "vocabulary.json");
  return {
    name: label("tiktoken", session),
    async take(): Promise<number> {
      Deno.writeTextFileSync(vocabulary, JSON.stringify((await import("js-tiktoken/ranks/cl100k_base")).default));
      const line = [bench.python, baseline("tiktoken_count.py"), vocabulary, session.path()];
      return Number(run(bench, line, { capture: true }).stdout);
    },
  };
}

/** The time that a script in `library/` reports for its own calls, in a fresh process. */
export function libraryCall(bench: Bench, name: string, script: string, input: Input): Measure {
  const config = join(import.meta.dirname!, "../../deno.json");
  const line = [
    Deno.execPath(),
    "run",
    "-A",
    "--cached-only",
    "--config",
    config,
    join(import.meta.dirname!, "library", script),
  ];
  return {
    name: label(name, input),
    take: () => tidily(bench, input, (path) => Number(run(bench, [...line, path], { capture: true }).stdout)),
  };
}
