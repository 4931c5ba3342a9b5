import { neededSnapshots, needsOf, snapshotOf } from "../archive/holdings.ts";
import { type Side, sideSnapshots, snapshotsOfSession } from "../archive/snapshots.ts";
import { fileError } from "../errors.ts";
import type { Session } from "../model/session.ts";
import type { StepFile } from "../model/store.ts";
import { AtomicFile } from "../storage/atomic_file.ts";
import { gunzip } from "../storage/gzip.ts";
import { basename, exists, join } from "../storage/paths.ts";
import { makeStateFolder } from "../storage/state_folder.ts";

/** A file that holds more of a recalled step. */
export interface RecalledFile {
  /** All of an output that was too large to send, or a subagent's transcript. */
  readonly kind: StepFile["kind"];
  /** Where the agent put it. */
  readonly original_path: string;
  /** Where it can be read now, or null if it was gone before pare could keep it. */
  readonly path: string | null;
}

/** The files that these messages of `source` name. One that the agent has cleaned up is taken from the archive. */
export async function stepFilesOf(source: Session, indices: readonly number[]): Promise<RecalledFile[]> {
  const original = { ...source, path: snapshotOf(source)?.path ?? source.path }, files: RecalledFile[] = [];
  for (const { kind, path, index } of source.agent.store.stepFiles?.(original) ?? []) {
    if (index === undefined || !indices.includes(index)) continue;
    files.push({ kind, original_path: path, path: exists(path) ? path : await keptCopy(source, path) });
  }
  return files;
}

/** A step that one trim kept and the next folded names a file of the earlier source. */
async function keptCopy(source: Session, path: string): Promise<string | null> {
  for (const snapshot of [...snapshotsOfSession(source.id), ...neededSnapshots(needsOf(source)?.sources ?? [])]) {
    const side = sideSnapshots(snapshot).find((side) => side.path === path);
    if (side) return snapshot.loose ? side.snapshot_path : await unpack(side);
  }
  return null;
}

/** It stays until the next sweep. */
async function unpack({ path, snapshot_path }: Side): Promise<string> {
  const unpacked = join(makeStateFolder("unpacked", basename(snapshot_path, ".jsonl.gz")), basename(path));
  if (exists(unpacked)) return unpacked;
  try {
    using file = new AtomicFile(unpacked, 0o600);
    for await (const bytes of gunzip(snapshot_path)) file.write(bytes);
    file.replace();
    return unpacked;
  } catch (error) {
    throw fileError("unpack", snapshot_path, error);
  }
}
