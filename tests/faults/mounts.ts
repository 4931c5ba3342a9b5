import { lacks } from "../support/lacks.ts";
import { run } from "../support/run_pare.ts";
import type { Scratch } from "../support/scratch.ts";

export function lacksMounts(): boolean {
  if (lacks("unshare", "mount")) return true;
  const { success } = new Deno.Command("unshare", { args: ["-rm", "mount", "-t", "tmpfs", "tmpfs", "/tmp"] })
    .outputSync();
  if (!success) console.warn("Skipping tests that need a private mount namespace.");
  return !success;
}

/** Runs a script whose mounts nothing else sees. Permissions alone would not stop root. */
export function withMounts(home: Scratch, script: string) {
  return run("unshare", ["-rm", "bash", "--norc", "-c", script], { home });
}
