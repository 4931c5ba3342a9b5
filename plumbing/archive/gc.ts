import { PareError } from "../errors.ts";
import { type Entry, fileOf, lsSessions } from "../find/ls_sessions.ts";
import type { FolderSettings } from "../model/store.ts";
import { appendToEditLog } from "../storage/edit_log.ts";
import { exists, filesUnder, statOf } from "../storage/paths.ts";
import { lockState } from "../storage/state_folder.ts";
import { stateFolder } from "../storage/user_folders.ts";
import type { Watch } from "../storage/watch.ts";
import { AgentFolders } from "./agent_folders.ts";
import { catchUp } from "./catch_up.ts";
import { needsOf } from "./holdings.ts";
import { isShared } from "./loose_sources.ts";
import { checkRemovable, type RemovedSession, removeSession } from "./remove_session.ts";
import {
  findSnapshot,
  isArchived,
  listArchive,
  listSnapshots,
  packIfLoose,
  pathsOf,
  type Snapshot,
} from "./snapshots.ts";
import { type Survey, survey } from "./survey.ts";
import { freeUnneeded, packable, wasUnneeded } from "./sweep.ts";
import { recordSweep } from "./sweep_if_due.ts";

/** What to free. */
export interface GcOptions extends Watch {
  /** Report what would be done, and change nothing. */
  readonly dryRun?: boolean;
  /** Also move superseded sources out of the agents' folders. `rollback` brings one back. */
  readonly superseded?: boolean;
  /** With `superseded`: only those with these ids or paths, such as the ones that a person has agreed to. */
  readonly only?: readonly string[];
  /** Where the agents' folders are. */
  readonly settings?: FolderSettings;
}

/** One thing that pare holds. */
export type Holding = {
  readonly id: string;
  /** The source of a fork, or a snapshot that can undo an edit or a removal. */
  readonly kind: "source" | "snapshot";
  readonly agent: string | null;
  readonly session_id: string | null;
  /** The file that it was taken of. */
  readonly path: string;
  readonly created: string;
  /** Of the session, unpacked. */
  readonly size: number;
  /** What it takes on the disk, side files included. A link to a file that the agent still has takes nothing. */
  readonly bytes: number;
  /** The ids of the sessions that need it. */
  readonly needed_by: readonly string[];
};

/** A superseded session that went into the archive. */
export type MovedSource = RemovedSession & {
  readonly superseded_by: string;
};

/** What `gc` did, or would do. */
export type GcRecord = {
  readonly state_folder: string;
  readonly dry_run: boolean;
  readonly kept: readonly Holding[];
  readonly freed: readonly Holding[];
  /** The ids of those in `kept` that were compressed. */
  readonly compressed: readonly string[];
  /** The sessions whose sources were not archived until now. */
  readonly adopted: readonly { readonly path: string; readonly session_id: string | null }[];
  /** The superseded sources that were moved. */
  readonly moved: readonly MovedSource[];
  readonly bytes_before: number;
  readonly bytes_after: number;
  readonly warnings: readonly string[];
};

/**
 * Archives the sources of forks that have none kept, frees what nothing needs, and compresses what stays.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const { freed, bytes_before, bytes_after } = await gc({ dryRun: true });
 * assert.equal(bytes_before - bytes_after, freed.reduce((sum, { bytes }) => sum + bytes, 0));
 * ```
 */
export async function gc(options: GcOptions = {}): Promise<GcRecord> {
  const { settings, dryRun = false, signal, onProgress } = options, warnings: string[] = [];
  const bytes_before = total([...listSnapshots(), ...listArchive()].map(bytesHeld));
  const { adoptions, searched } = await catchUp({ ...options, all: true });
  const moved = options.superseded ? await moveSuperseded(options, warnings) : [];
  const before = survey(await AgentFolders.read(settings), { adoptions });
  const sizes = new Map(before.snapshots.map((snapshot) => [snapshot.id, bytesHeld(snapshot)]));
  const writes = !dryRun && exists(stateFolder());
  if (writes) recordSweep(searched);
  const found = writes ? await freeUnneeded(settings, (snapshot) => wasUnneeded(before, snapshot)) : before;
  const compressed = packable(found);
  if (writes) {
    for (const snapshot of compressed) await packIfLoose(snapshot, { signal, onProgress });
  }
  const isFreed = ({ id }: Snapshot): boolean => writes ? !findSnapshot(id) : !found.kept.has(id);
  const kept = found.snapshots.filter((snapshot) => !isFreed(snapshot)).map((snapshot) =>
    holdingOf(snapshot, bytesHeld(findSnapshot(snapshot.id) ?? snapshot), found)
  );
  return {
    state_folder: stateFolder(),
    dry_run: dryRun,
    kept,
    freed: found.snapshots.filter(isFreed).map((snapshot) => holdingOf(snapshot, sizes.get(snapshot.id) ?? 0, found)),
    compressed: compressed.map(({ id }) => id),
    adopted: adoptions.map(({ holder }) => ({ path: holder.path, session_id: holder.id ?? null })),
    moved,
    bytes_before,
    bytes_after: total(kept.map(({ bytes }) => bytes)),
    warnings,
  };
}

/** One that cannot be removed is left where it is, with a warning. */
async function moveSuperseded(options: GcOptions, warnings: string[]): Promise<MovedSource[]> {
  const entries = await lsSessions({ settings: options.settings }), moved: MovedSource[] = [];
  const batch = crypto.randomUUID().slice(0, 8);
  for (const entry of entries) {
    const { superseded_by, session_id } = entry;
    if (superseded_by === null) continue;
    try {
      const removable = await checkRemovable(fileOf(entry), []);
      if (options.only && !options.only.some((name) => name === session_id || name === entry.path)) continue;
      if (!options.dryRun) await logSuccessor(entries.find((other) => other.session_id === superseded_by));
      moved.push({
        ...await removeSession(removable, { ...options, batch, supersededBy: superseded_by }),
        superseded_by,
      });
    } catch (error) {
      if (!(error instanceof PareError) || error.code !== "rm-refused") throw error;
      warnings.push(error.message);
    }
  }
  return moved;
}

/** A sweep must know where to look for it, also if pare did not make it. */
async function logSuccessor(entry: Entry | undefined): Promise<void> {
  const file = entry && fileOf(entry);
  if (!file || needsOf(file)) return;
  using _lock = await lockState();
  appendToEditLog({ event: "keep", path: file.path, agent: entry.agent, session_id: file.id });
}

function holdingOf(snapshot: Snapshot, bytes: number, { kept }: Survey): Holding {
  const { id, agent = null, session_id = null, path, created, size } = snapshot;
  const needed_by = [...new Set(kept.get(id)?.map((holder) => holder.id ?? holder.path))];
  const kind = isArchived(snapshot) ? "source" : "snapshot";
  return { id, kind, agent, session_id, path, created, size, bytes, needed_by };
}

/** The space that removing a snapshot would free. */
function bytesHeld({ id }: Snapshot): number {
  const { packed, sides, loose, label } = pathsOf(id);
  const inFolders = [sides, loose].flatMap((folder) => filesUnder(folder).map((file) => `${folder}/${file}`));
  const own = [packed, ...inFolders].filter((path) => path !== label && !isShared(path));
  return own.reduce((sum, path) => sum + (statOf(path)?.size ?? 0), 0);
}

function total(numbers: readonly number[]): number {
  return numbers.reduce((sum, number) => sum + number, 0);
}
