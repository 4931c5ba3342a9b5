import type { FolderSettings } from "../model/store.ts";
import { ageOf, exists, folderEntries, join } from "../storage/paths.ts";
import { SNAPSHOT_LIFE_MS } from "../storage/snapshots.ts";
import { lastSweepTime, recordSweep } from "../storage/sweep_mark.ts";
import { stateFolder } from "../storage/user_folders.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

/**
 * Runs a short sweep once a day, and after a new snapshot if an old one may go. Otherwise it costs one `stat`. It never
 * throws: the command's own work is done by now, and what is in doubt had better stay.
 */
export async function sweepIfDue(
  { settings, tookSnapshot }: { settings?: FolderSettings; tookSnapshot: boolean },
): Promise<void> {
  try {
    const last = lastSweepTime();
    if (last === undefined && exists(stateFolder())) recordSweep();
    const isDue = last !== undefined && Math.abs(Date.now() - last) > DAY_MS;
    if (isDue || (tookSnapshot && hasOldSnapshot())) await (await import("./sweep.ts")).sweep(settings);
  } catch { /* see above */ }
}

function hasOldSnapshot(): boolean {
  const folder = join(stateFolder(), "snapshots");
  return folderEntries(folder).some(({ name }) => ageOf(join(folder, name)) > SNAPSHOT_LIFE_MS);
}
