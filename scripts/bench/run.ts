import { join } from "pathe";
import type { Bench } from "./bench.ts";

/** A program and its arguments. */
export type CommandLine = readonly string[];

export interface RunOptions {
  readonly home?: string;
  /** Variables that join the usual ones. */
  readonly env?: Readonly<Record<string, string>>;
  /** Keeps standard output, which is otherwise discarded. */
  readonly capture?: boolean;
}

/** The whole environment of a measured program. Deno gets the same settings that pare's launcher gives it. */
export function environment(bench: Bench, home: string = bench.emptyHome): Record<string, string> {
  const deno = { DENO_DIR: join(bench.folder, "deno"), DENO_NO_UPDATE_CHECK: "1", DENO_DISABLE_NODE_SHIM: "1" };
  return { PATH: Deno.env.get("PATH") ?? "", HOME: home, NO_COLOR: "1", ...deno };
}

/** Runs a program outside the project, and times the whole process. It throws unless the program succeeds. */
export function run(
  bench: Bench,
  [program, ...args]: CommandLine,
  options: RunOptions = {},
): { ms: number; stdout: string } {
  const env = { ...environment(bench, options.home), ...options.env };
  const stdout = options.capture ? "piped" : "null";
  const command = new Deno.Command(program, { args, cwd: bench.emptyHome, clearEnv: true, env, stdin: "null", stdout });
  const started = performance.now();
  const output = command.outputSync();
  const ms = performance.now() - started;
  const decoder = new TextDecoder();
  // Silence with status 1 is an answer: rg found nothing, or fsck found a fault.
  if (!output.success && (output.code !== 1 || output.stderr.length)) {
    const lines = decoder.decode(output.stderr).trim().split("\n");
    throw new Error(lines.find((line) => /error\b/i.test(line)) ?? (lines[0] || `exit status ${output.code}`));
  }
  return { ms, stdout: options.capture ? decoder.decode(output.stdout) : "" };
}

/** The quickest way to run a script on this Deno. */
export function deno(script: string, ...args: string[]): CommandLine {
  return [Deno.execPath(), "run", "-A", "--no-config", "--no-lock", "--no-npm", "--no-remote", script, ...args];
}
