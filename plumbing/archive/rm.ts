import type { SessionFile } from "../model/session.ts";
import type { FolderSettings } from "../model/store.ts";
import { hasUniqueId, type Holder, isSameSession, isStored } from "../recall/holdings.ts";
import { exists, isSamePath } from "../storage/paths.ts";
import { removeSnapshot, type Snapshot, type Watch } from "../storage/snapshots.ts";
import { lockState } from "../storage/state_folder.ts";
import { recordSearch, searchedUntil } from "../storage/sweep_mark.ts";
import { stateFolder } from "../storage/user_folders.ts";
import { type Adoption, catchUp, locateAll } from "./catch_up.ts";
import { checkRemovable, type Removable, type RemovedSession, removeSession } from "./remove_session.ts";
import { type Survey, survey } from "./survey.ts";
import { freeUnneeded } from "./sweep.ts";
import { sweepIfDue } from "./sweep_if_due.ts";

export interface RmOptions extends Watch {
  /** Check everything, and change nothing. */
  readonly dryRun?: boolean;
  /** Keep nothing: take no snapshot, and remove those that there are. */
  readonly purge?: boolean;
  readonly settings?: FolderSettings;
}

/** What `rm` did, or would do. */
export interface RmRecord {
  readonly removed: readonly RemovedSession[];
  readonly purge: boolean;
  /** The ids of the snapshots and archived sources that a purge removed. */
  readonly purged: readonly string[];
  /** The sessions that hold references which a purge has left without a source. */
  readonly lose_recall: readonly { readonly path: string; readonly session_id: string | null }[];
  readonly dry_run: boolean;
}

/**
 * Removes sessions with their side files, each after a snapshot for `rollback`. If one is open or lies in a database, it
 * throws and removes none.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { findSession } from "../../mod.ts";
 *
 * const path = `${Deno.makeTempDirSync()}/session.jsonl`;
 * Deno.copyFileSync("testdata/sample.jsonl", path);
 * const { removed } = await rm([await findSession(path)], { dryRun: true });
 * assert.equal(removed[0].size, Deno.statSync(path).size);
 * ```
 */
export async function rm(given: readonly SessionFile[], options: RmOptions = {}): Promise<RmRecord> {
  const { settings, dryRun = false, purge = false, signal, onProgress } = options;
  const files = distinct(given);
  const removables: Removable[] = [], onlyKept = purge ? files.filter((file) => !isStored(file)) : [];
  for (const file of files) if (!onlyKept.includes(file)) removables.push(await checkRemovable(file, files));
  // Their forks from an earlier pare must first get what they need. Without a purge, a dry run has no use for that.
  const search = { since: searchedUntil(), signal, onProgress };
  const caughtUp = dryRun && !purge ? undefined : await catchUp(search, options);
  const going = [...removables.map(({ file }) => file), ...onlyKept], adoptions = caughtUp?.adoptions ?? [];
  const found = purge ? survey(await locateAll(settings), adoptions) : undefined;
  const removed: RemovedSession[] = [];
  for (const removable of removables) removed.push(await removeSession(removable, options));
  if (caughtUp && !dryRun) recordSearch(caughtUp.until);
  if (!found) {
    if (!dryRun) await sweepIfDue({ settings, tookSnapshot: true });
    return { removed, purge, purged: [], lose_recall: [], dry_run: dryRun };
  }
  const purged = found.snapshots.filter((snapshot) => going.some((file) => isOf(snapshot, file)));
  if (!dryRun && exists(stateFolder())) await removeKept(purged, settings);
  const losing = holdersLosingRecall(purged, going, found, adoptions);
  const lose_recall = losing.map(({ path, id }) => ({ path, session_id: id ?? null }));
  return { removed, purge, purged: purged.map(({ id }) => id), lose_recall, dry_run: dryRun };
}

function isOf({ agent, session_id, path }: Snapshot, file: SessionFile): boolean {
  if (agent !== file.agent.name || session_id !== file.id) return false;
  return isSamePath(path, file.path) || (hasUniqueId(file) && !exists(path));
}

/** The sources that only these sessions needed go too. */
async function removeKept(snapshots: readonly Snapshot[], settings: FolderSettings | undefined): Promise<void> {
  {
    using _lock = await lockState();
    for (const { id } of snapshots) removeSnapshot(id);
  }
  await freeUnneeded(settings);
}

function holdersLosingRecall(
  purged: readonly Snapshot[],
  going: readonly SessionFile[],
  { kept }: Survey,
  adoptions: readonly Adoption[],
): Holder[] {
  const goes = (holder: Holder): boolean => going.some((file) => file.path === holder.path);
  const unadopted = adoptions.filter(({ unkept }) => unkept.some(goes)).map(({ holder }) => holder);
  const losing = [...purged.flatMap(({ id }) => kept.get(id) ?? []), ...unadopted].filter((holder) => !goes(holder));
  return distinct(losing);
}

function distinct<File extends Holder>(files: readonly File[]): File[] {
  return files.filter((file, at) => files.findIndex((other) => isSameSession(file, other)) === at);
}
