import type { SessionFile } from "../../model/session.ts";
import { rolloutsNear } from "./folders.ts";
import { baseOf } from "./open.ts";

/** A backtrack leaves the thread's earlier files where they are. */
export function ownFiles({ path, id }: SessionFile): string[] {
  const others = rolloutsNear(path).filter(({ thread }) => thread === id).map((rollout) => rollout.path);
  return [...new Set([path, ...others])];
}

/** Codex's own forks hold only what is new, and name the file that has the rest. */
export async function dependants({ path, id }: SessionFile): Promise<string[]> {
  const rollouts = rolloutsNear(path), found = new Set<string>();
  const own = rollouts.filter(({ thread }) => thread === id).map(({ thread, continuation }) => continuation ?? thread);
  for (const other of rollouts) {
    if (other.thread === id) continue;
    // A file that cannot be read builds on nothing.
    const base = await baseOf(other.path).catch(() => undefined);
    if (base !== undefined && own.includes(base)) found.add(other.thread);
  }
  return [...found];
}
