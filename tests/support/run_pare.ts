/**
 * Runs pare as a process: `PARE_BIN`, by default `dist/pare`. Its environment is empty but for a scratch home.
 *
 * ```ts ignore
 * using home = scratch();
 * const { code, stdout, stderr } = await pare(["trim", path], { home });
 * const turns = await pareRecords(["ls-turns", path], { home });
 * await shell(`pare ls-turns ${path} | head -1 | pare pair-closure`, { home });
 * ```
 *
 * @module
 */
import assert from "node:assert/strict";
import { delimiter } from "node:path";
import { dirname, resolve } from "pathe";
import { DENO_FLAGS } from "../../porcelain/setup/deno_flags.ts";
import { WINDOWS } from "./lacks.ts";
import { type Scratch, scratch, scratchEnv } from "./scratch.ts";
import { toLines } from "./story.ts";
import { writeProgram } from "./with_client.ts";

export const PARE_BIN = resolve(Deno.env.get("PARE_BIN") || `${import.meta.dirname}/../../dist/pare`);

/** The program that is pare, and its first arguments. Windows cannot start the shell script, so it does as that does. */
export const PARE_COMMAND: readonly string[] = WINDOWS && !PARE_BIN.endsWith(".exe")
  ? [Deno.execPath(), "run", ...DENO_FLAGS, `${PARE_BIN}.d/main.js`]
  : [PARE_BIN];

export interface RunOptions {
  /** By default a new, empty one. */
  home?: Scratch | string;
  /** By default the home. */
  cwd?: string;
  /** Added to the scratch environment. */
  env?: Record<string, string>;
  /** An array is sent as NDJSON. */
  stdin?: string | Uint8Array | readonly unknown[];
}

export interface Outcome {
  code: number;
  stdout: string;
  stderr: string;
}

export function parseNdjson(text: string) {
  return text.split("\n").filter((line) => line.trim()).map((line) => JSON.parse(line));
}

/** Whether a command shows its progress depends on how busy the machine is. */
export function withoutProgress(stderr: string): string {
  return stderr.replace(/^pare: [a-z ]+… \S+%\n/gm, "");
}

/** Runs any program in the scratch environment, with `pare` first on the PATH. */
export async function run(program: string, args: readonly string[], options: RunOptions = {}): Promise<Outcome> {
  const { home = scratch(), stdin } = options;
  const folder = typeof home === "string" ? home : home.path, env = scratchEnv(folder);
  const child = new Deno.Command(program, {
    args: [...args],
    cwd: options.cwd ?? folder,
    clearEnv: true,
    windowsRawArguments: program === "cmd",
    env: { ...env, PATH: dirname(PARE_BIN) + delimiter + env.PATH, ...options.env },
    stdin: stdin === undefined ? "null" : "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const input = new Blob([Array.isArray(stdin) ? toLines(stdin) : (stdin ?? "") as BlobPart]);
  // A program may exit without reading its input.
  const fed = stdin === undefined ? undefined : input.stream().pipeTo(child.stdin).catch(() => {});
  const [{ code, stdout, stderr }] = await Promise.all([child.output(), fed]);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return { code, stdout: decoder.decode(stdout), stderr: withoutProgress(decoder.decode(stderr)) };
}

/** The standard output of a run that must have succeeded. */
export function succeeded({ code, stdout, stderr }: Outcome): string {
  assert.equal(code, 0, `exit status ${code}: ${stderr || stdout}`);
  return stdout;
}

export function pare(args: readonly string[], options?: RunOptions): Promise<Outcome> {
  const [program, ...first] = PARE_COMMAND;
  return run(program, [...first, ...args], options);
}

/** The one JSON value that a successful run prints. Adds `--json` if `args` lacks it. */
export async function pareJson(args: readonly string[], options?: RunOptions) {
  return JSON.parse(succeeded(await pare(args.includes("--json") ? args : [...args, "--json"], options)));
}

/** The records that a successful plumbing command prints. */
export async function pareRecords(args: readonly string[], options?: RunOptions) {
  return parseNdjson(succeeded(await pare(args, options)));
}

/**
 * Runs a line in the shell that pare prints commands for: bash, where a pipeline fails if any stage does, or cmd on
 * Windows. A test that needs more than pipes and double quotes says `ignore: lacks("bash")`.
 */
export async function shell(line: string, options: RunOptions = {}): Promise<Outcome> {
  if (!WINDOWS) return await run("bash", ["--norc", "-o", "pipefail", "-c", line], options);
  using folder = scratch();
  writeProgram(folder, "pare", PARE_COMMAND);
  const PATH = `${folder.join("bin")};${options.env?.PATH ?? Deno.env.get("PATH")}`;
  return await run("cmd", ["/d", "/s", "/c", `"${line.trim()}"`], { ...options, env: { ...options.env, PATH } });
}
