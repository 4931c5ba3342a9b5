import type { Probe } from "../../plumbing/model/extension.ts";

export interface ProgramRun {
  readonly succeeded: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

const TIMEOUT_MS = 60_000;
const PIPES = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;

/** Runs a client for a moment. A failure to start it is an outcome like any other. */
export async function runProgram(
  { argv: [name, ...args], env, input = [], until }: Probe,
  cwd: string,
): Promise<ProgramRun> {
  let child: Deno.ChildProcess;
  try {
    // The pipes of `node:child_process` can make Deno for Windows panic, at least under Wine.
    child = new Deno.Command(name, { args, cwd, env, signal: AbortSignal.timeout(TIMEOUT_MS), ...PIPES }).spawn();
  } catch (error) {
    return { succeeded: false, stdout: "", stderr: (error as Error).message };
  }
  const stdin = child.stdin.getWriter(), stderr = new Response(child.stderr).text();
  // A client that has failed does not read its input, and its status says so.
  const endInput = (): void => void stdin.close().catch(() => {});
  for (const line of input) stdin.write(new TextEncoder().encode(`${line}\n`)).catch(() => {});
  if (!until) endInput();
  let stdout = "";
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
    stdout += text;
    if (until && stdout.split("\n").some(until)) endInput();
  }
  return { succeeded: (await child.status).success, stdout, stderr: await stderr };
}
