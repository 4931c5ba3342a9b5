import { spawn } from "node:child_process";
import type { Probe } from "../../plumbing/model/extension.ts";
import { findProgram } from "./own_command.ts";

export interface Outcome {
  readonly succeeded: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

const TIMEOUT_MS = 60_000;

/** Runs a client for a moment. A failure to start it is an outcome like any other. */
export function runProgram({ argv: [name, ...args], env, input = [], until }: Probe, cwd: string): Promise<Outcome> {
  const program = findProgram(name) ?? name;
  // npm installs a command on Windows as a batch file, which only a shell can start.
  const shell = program.endsWith(".cmd"), word = (text: string): string => shell ? `"${text}"` : text;
  const options = { cwd, env: { ...Deno.env.toObject(), ...env }, shell, timeout: TIMEOUT_MS };
  const child = spawn(word(program), args.map(word), options);
  let stdout = "", stderr = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    stdout += text;
    if (until && stdout.split("\n").some(until)) child.stdin.end();
  });
  child.stderr.setEncoding("utf8").on("data", (text: string) => stderr += text);
  // A client that has failed does not read its input, and its status says so.
  child.stdin.on("error", () => {});
  for (const line of input) child.stdin.write(`${line}\n`);
  if (!until) child.stdin.end();
  return new Promise((resolve) => {
    child.on("error", ({ message }) => resolve({ succeeded: false, stdout, stderr: message }));
    child.on("close", (status) => resolve({ succeeded: status === 0, stdout, stderr }));
  });
}
