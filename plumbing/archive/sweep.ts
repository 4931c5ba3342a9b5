import type { FolderSettings } from "../model/store.ts";
import { isShared, packSnapshot } from "../storage/archive.ts";
import { clearLitter } from "../storage/clear_litter.ts";
import { rewriteEditLog } from "../storage/edit_log.ts";
import { findSnapshot, isArchived, removeSnapshot, type Snapshot, type Watch } from "../storage/snapshots.ts";
import { lockState } from "../storage/state_folder.ts";
import { forgetSweeps, recordSweep, searchedUntil } from "../storage/sweep_mark.ts";
import { catchUp, locateAll } from "./catch_up.ts";
import { type Survey, survey } from "./survey.ts";

/** A sweep that nobody asked for does about a quarter of a second of either. The next one goes on from there. */
const SEARCHED_BYTES = 256 * 2 ** 20;
const PACKED_BYTES = 16 * 2 ** 20;

/** What `gc` does, within limits. It searches only the sessions that have changed since the last sweep. */
export async function sweep(settings?: FolderSettings): Promise<void> {
  // A sweep that fails is not tried again at every edit.
  recordSweep(searchedUntil());
  const found = survey(await locateAll(settings));
  const unneeded = new Set(found.snapshots.map(({ id }) => id).filter((id) => !found.kept.has(id)));
  const search = lacksEntries(found) ? { since: 0 } : { since: searchedUntil(), mostBytes: SEARCHED_BYTES };
  const { until, isComplete } = await catchUp(search, { settings });
  recordSweep(until);
  if (!isComplete) return;
  let room = PACKED_BYTES;
  for (const snapshot of packable(await freeUnneeded(settings, ({ id }) => unneeded.has(id)))) {
    if (snapshot.size > room) continue;
    room -= snapshot.size;
    await packIfLoose(snapshot);
  }
}

/** Whether the archive has a source that nothing ever asked for, as it has if the log was deleted. */
function lacksEntries({ snapshots, log }: Survey): boolean {
  const asked = new Set([...snapshots, ...log].flatMap(({ needs }) => needs?.sources ?? []));
  return snapshots.some((snapshot) => isArchived(snapshot) && !asked.has(snapshot.id));
}

/**
 * Removes the snapshots that nothing needs and that `mayGo`, with their entries in the log and what killed processes
 * left. It returns the survey that it went by.
 */
export async function freeUnneeded(
  settings: FolderSettings | undefined,
  mayGo: (snapshot: Snapshot) => boolean = () => true,
): Promise<Survey> {
  using _lock = await lockState();
  const found = survey(await locateAll(settings)), { snapshots, kept, needs, log, keptLog } = found;
  const staying = new Set(needs.flatMap(({ sources }) => sources));
  for (const snapshot of snapshots) {
    if (kept.has(snapshot.id) || !mayGo(snapshot)) staying.add(snapshot.id);
    else removeSnapshot(snapshot.id);
  }
  clearLitter(staying);
  if (keptLog.length < log.length || keptLog.some(({ path }, at) => path !== log[at].path)) rewriteEditLog(keptLog);
  if (!staying.size && !keptLog.length) forgetSweeps();
  return found;
}

/** The loose snapshots that stay, and whose bytes only pare has. */
export function packable({ snapshots, kept }: Survey): Snapshot[] {
  return snapshots.filter((snapshot) => snapshot.loose && kept.has(snapshot.id) && !isShared(snapshot.snapshot_path));
}

export async function packIfLoose({ id }: Snapshot, watch?: Watch): Promise<void> {
  using _lock = await lockState();
  const current = findSnapshot(id);
  if (current?.loose) await packSnapshot(current, watch);
}
