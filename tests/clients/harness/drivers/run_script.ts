import { dirname } from "node:path";
import { writeFile } from "../files.ts";
import type { Job } from "../types.ts";
import { spawnClient } from "./spawn_client.ts";

/** Runs the job's script, with a command on the PATH that starts the client. */
export async function runScript(job: Job, { argv, env }: { argv: string[]; env: Record<string, string> }) {
  const words = argv.map((word) => `'${word}'`).join(" ");
  // Both versions of OpenCode have one name.
  const command = writeFile(`${job.home}/bin/${job.client.replace(/1$/, "")}`, `#!/bin/sh\nexec ${words} "$@"\n`);
  Deno.chmodSync(command, 0o755);
  const script = `exec 2>&1; PATH='${dirname(command)}':$PATH\n${job.script}`;
  const { code, stdout } = await spawnClient(job, ["/bin/bash", "--norc", "-c", script], env).output();
  const output = new TextDecoder().decode(stdout);
  return { output, failure: code ? `exit status ${code}: ${output.slice(-600)}` : undefined };
}
