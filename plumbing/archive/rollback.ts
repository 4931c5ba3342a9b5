import { attempt, PareError } from "../errors.ts";
import { statFile } from "../jsonl/byte_source.ts";
import type { FolderSettings } from "../model/store.ts";
import { sessionFileAt } from "../read/read_session.ts";
import { AtomicFile } from "../storage/atomic_file.ts";
import { appendToEditLog, readEditLog } from "../storage/edit_log.ts";
import { exciseSnapshotPath, exciseSourceOf } from "../storage/excise_snapshots.ts";
import { gunzip } from "../storage/gzip.ts";
import { NewFiles } from "../storage/new_files.ts";
import { absolute, dirname, exists, isSamePath } from "../storage/paths.ts";
import { lockState } from "../storage/state_folder.ts";
import type { Watch } from "../storage/watch.ts";
import { needsOf } from "./holdings.ts";
import { checkReplaceable, type Records, replaceFile } from "./replace_file.ts";
import { listSnapshots, readSnapshot, sideSnapshots, type Snapshot } from "./snapshots.ts";
import { sweepIfDue } from "./sweep_if_due.ts";

/** What to roll back, and how. */
export interface RollbackOptions extends Watch {
  /** Restore here, instead of where the snapshot was taken. */
  readonly to?: string;
  /** Where the agents' folders are, for the sweep that may follow. */
  readonly settings?: FolderSettings;
}

/** What a rollback did. */
export type RollbackRecord = {
  /** The snapshot's id, or the path of one that is not pare's. */
  readonly restored: string;
  readonly path: string;
  readonly size: number;
  /** The snapshot of what was replaced, by which the rollback can be undone. */
  readonly snapshot: string | null;
  /** The side files that came back with it. */
  readonly side_files: readonly string[];
  readonly warnings: readonly string[];
};

/**
 * Restores a snapshot byte for byte, after a snapshot of what it replaces. `name` is an id, a unique part of one, or the
 * path of a gzip file. It refuses to replace a session that could not be edited in place.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { findSession, rm } from "../../mod.ts";
 *
 * const path = `${Deno.makeTempDirSync()}/session.jsonl`;
 * Deno.copyFileSync("testdata/sample.jsonl", path);
 * const { removed: [{ snapshot }] } = await rm([await findSession(path)]);
 * await rollback(snapshot!);
 * assert.deepEqual(Deno.readFileSync(path), Deno.readFileSync("testdata/sample.jsonl"));
 * ```
 */
export async function rollback(name: string, options: RollbackOptions = {}): Promise<RollbackRecord> {
  const archive = findArchive(name), own = readSnapshot(archive), restored = own?.id ?? archive;
  const given = options.to ?? own?.path ?? exciseSourceOf(archive);
  if (!given) throw new PareError("usage", `nothing says which file ${archive} was taken of`, "Name it: --to PATH");
  const path = absolute(given), isOwnPlace = own && isSamePath(own.path, path);
  const warnings = isOwnPlace ? laterWorkWarnings(own) : [];
  // A file that is too damaged to be told as any agent's can still be rolled back.
  const target = exists(path) ? { path, seen: statFile(path), session: attempt(() => sessionFileAt(path)) } : undefined;
  if (target && Deno.realPathSync(path) === Deno.realPathSync(archive)) {
    throw new PareError("usage", "a snapshot cannot be restored over itself");
  }
  if (target) checkReplaceable(target);
  // Side files come first, so that the session never lacks them.
  using made = new NewFiles();
  const sides = isOwnPlace ? sideSnapshots(own).filter((side) => !exists(side.path)) : [];
  for (const side of sides) await unpackNew(made, side.snapshot_path, side.path, side.mode, options);
  const fill = async (file: AtomicFile): Promise<void> => {
    for await (const bytes of gunzip(archive, options)) file.write(bytes);
  };
  const records = (): Records => ({ oldNeeds: target?.session && needsOf(target.session), needs: own?.needs });
  const snapshot = target ? await replaceFile(target, { event: "rollback", restored }, fill, records, options) : null;
  if (!target) await restoreMissing(made, archive, path, own, options);
  made.keep();
  const { size } = statFile(path);
  if (snapshot) await sweepIfDue({ settings: options.settings, tookSnapshot: true });
  return { restored, path, size, snapshot, side_files: sides.map(({ path }) => path), warnings };
}

function findArchive(name: string): string {
  if (!name.trim()) throw new PareError("usage", "the snapshot's id is empty");
  if (/[\\/]|\.gz$/.test(name)) {
    const path = exists(name) ? absolute(name) : exciseSnapshotPath(name) ?? absolute(name);
    statFile(path);
    return path;
  }
  const matches = listSnapshots().filter(({ id }) => id.includes(name.toLowerCase()));
  if (matches.length === 1) return matches[0].snapshot_path;
  const hint = "`pare rollback --list` shows the snapshots.";
  throw matches.length
    ? new PareError("ambiguous-snapshot", `"${name}" is ambiguous: it matches ${matches.length} snapshots`, hint)
    : new PareError("snapshot-not-found", `no snapshot matches "${name}"`, hint);
}

async function unpackNew(made: NewFiles, archive: string, path: string, mode: number, watch: Watch): Promise<void> {
  made.folder(dirname(path));
  using file = new AtomicFile(path, mode);
  for await (const bytes of gunzip(archive, watch)) file.write(bytes);
  made.publish(file);
}

/** The log must say what the session needs before the session is there to need it. */
async function restoreMissing(
  made: NewFiles,
  archive: string,
  path: string,
  own: Snapshot | undefined,
  watch: Watch,
): Promise<void> {
  if (!own?.needs) return await unpackNew(made, archive, path, own?.mode ?? 0o600, watch);
  using _lock = await lockState();
  appendToEditLog({ event: "keep", path, agent: own.agent, session_id: own.session_id, needs: own.needs });
  await unpackNew(made, archive, path, own.mode, watch);
}

function laterWorkWarnings({ id, path }: Snapshot): string[] {
  const edit = readEditLog().findLast((entry) => "snapshot" in entry && entry.snapshot === id);
  return edit && "size" in edit && exists(path) && statFile(path).size !== edit.size
    ? ["the session had changed since that edit: what came later is now only in the new snapshot"]
    : [];
}
