import { dirname } from "node:path";
import type { Job } from "../types.ts";

/** Starts a client in the project, with nothing in its environment but the scratch home and `env`. */
export function spawnClient(job: Job, [program, ...args]: string[], env: Record<string, string>, stdin = "null") {
  const PATH = `${dirname(job.programs.node)}:/usr/bin:/bin`, TMPDIR = `${job.home}/tmp`;
  Deno.mkdirSync(TMPDIR, { recursive: true });
  // A client lives for a second or two: too short for an optimising compiler to pay, and long enough for a code cache.
  const quick = { NODE_COMPILE_CACHE: `${job.programs.cache}/compiled`, BUN_JSC_useDFGJIT: "0" };
  const terminal = { LANG: "C.UTF-8", SHELL: "/bin/bash", TERM: "xterm-256color" };
  return new Deno.Command(program, {
    args,
    cwd: job.project,
    clearEnv: true,
    env: { PATH, TMPDIR, HOME: job.home, ...terminal, ...quick, ...env },
    stdin,
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}
