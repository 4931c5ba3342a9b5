// The file `swept` has the time of the last sweep, and says which sessions have been searched for references. Losing it
// costs only a longer search.
import { asNumber, asObjects, parseObject } from "../jsonl/json.ts";
import type { FolderSettings } from "../model/store.ts";
import { ageOf, exists, folderEntries, join, statOf } from "../storage/paths.ts";
import { stateFolder } from "../storage/user_folders.ts";
import type { Folder } from "./agent_folders.ts";
import { SNAPSHOT_LIFE_MS } from "./snapshots.ts";

/** Every session in these folders that last changed before this time, in milliseconds, has been searched. */
export interface Searched {
  readonly until: number;
  readonly folders: readonly Folder[];
}

const DAY_MS = 24 * 60 * 60 * 1000;

/**
 * Runs a short sweep once a day, and after a new snapshot if an old one may go. Otherwise it costs one `stat`. It never
 * throws: the command's own work is done by now, and what is in doubt had better stay.
 */
export async function sweepIfDue(
  { settings, tookSnapshot }: { settings?: FolderSettings; tookSnapshot: boolean },
): Promise<void> {
  try {
    const age = ageOf(markPath());
    if (Number.isNaN(age) && exists(stateFolder())) recordSweep({ until: 0, folders: [] });
    const isDue = Math.abs(age) > DAY_MS || (tookSnapshot && hasOldSnapshot());
    if (isDue) await (await import("./sweep.ts")).sweep(settings);
  } catch { /* see above */ }
}

function hasOldSnapshot(): boolean {
  const folder = join(stateFolder(), "snapshots");
  return folderEntries(folder).some(({ name }) => ageOf(join(folder, name)) > SNAPSHOT_LIFE_MS);
}

export function markPath(): string {
  return join(stateFolder(), "swept");
}

export function readSearched(): Searched {
  const mark = exists(markPath()) ? parseObject(Deno.readTextFileSync(markPath())) : undefined;
  const until = asNumber(mark?.until) ?? 0;
  const folders = asObjects(mark?.folders).map(({ agent, path }) => ({ agent: String(agent), path: String(path) }));
  return { until: until <= Date.now() ? until : 0, folders };
}

/** A search that was no sweep does not put the next one off. */
export function recordSweep(searched: Searched, { onlySearched = false } = {}): void {
  try {
    const last = onlySearched ? statOf(markPath())?.mtime : undefined;
    Deno.writeTextFileSync(markPath(), JSON.stringify(searched), { mode: 0o600 });
    if (last) Deno.utimeSync(markPath(), last, last);
  } catch { /* a full disk must not stop what would free some of it */ }
}
