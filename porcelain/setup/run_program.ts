import { spawn } from "node:child_process";
import type { Probe } from "../../plumbing/model/extension.ts";

export interface ProgramRun {
  readonly succeeded: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

const TIMEOUT_MS = 60_000;

/** Runs a client for a moment. A failure to start it is an outcome like any other. */
export function runProgram({ argv: [name, ...args], env, input = [], until }: Probe, cwd: string): Promise<ProgramRun> {
  // Unlike Node, Deno also finds and starts the batch file that npm installs on Windows, and quotes for it.
  const child = spawn(name, args, { cwd, env: { ...Deno.env.toObject(), ...env }, timeout: TIMEOUT_MS });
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
