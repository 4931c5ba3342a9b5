// A source enters the archive loose: as a hard link, which costs neither time nor space while the agent has the file, or
// else as a plain copy. A sweep packs it later. Every function here wants the state folder locked.
import { fileError } from "../errors.ts";
import { type ByteSource, fileSource } from "../jsonl/byte_source.ts";
import { tagOf } from "../model/reference.ts";
import { removeQuietly } from "./atomic_file.ts";
import { chunksOf } from "./chunks_of.ts";
import { filesUnder, modeOf, statOf } from "./paths.ts";
import {
  addSideSnapshot,
  labelOf,
  listArchive,
  looseSidePath,
  pathsOf,
  removeSnapshot,
  sideSnapshots,
  type Snapshot,
  type Subject,
  takeSnapshot,
  type Watch,
} from "./snapshots.ts";
import { makeStateFolder } from "./state_folder.ts";
import { syncFile } from "./sync_file.ts";
import { writeAll } from "./write_all.ts";

/** Keeps a session's lines and these side files. A file that the archive already links to is not kept twice. */
export function archiveSource(
  source: ByteSource,
  subject: Subject & { readonly session_id: string },
  sides: readonly string[],
): Snapshot {
  const tag = tagOf(subject.session_id), known = source.info && linkTo(source.info, subject.session_id);
  const id = known?.id ?? `${tag}-${crypto.randomUUID().slice(0, 8)}`, paths = pathsOf(id);
  try {
    if (!known) {
      makeStateFolder("archive", tag, `${id}.loose`);
      linkOrCopy(source, paths.lines);
    }
    const ranges = [...new Set([...known?.ranges ?? [], ...subject.ranges ?? []])];
    const loose = addSides(id, known?.loose ?? [], sides);
    const facts = { created: new Date().toISOString(), size: source.size, ...subject, ranges, loose };
    // The label comes last, and whole: a folder without one is not a snapshot.
    Deno.writeTextFileSync(`${paths.label}.new`, JSON.stringify(labelOf(facts)), { mode: 0o600 });
    Deno.renameSync(`${paths.label}.new`, paths.label);
    return { id, ...facts, snapshot_path: paths.lines };
  } catch (error) {
    if (!known) removeSnapshot(id);
    throw fileError(`keep ${subject.path} in`, paths.loose, error);
  }
}

/** The archived source that is this very file under another name. */
export function linkTo(file: Deno.FileInfo, sessionId: string): Snapshot | undefined {
  return listArchive(tagOf(sessionId)).find((snapshot) => snapshot.session_id === sessionId && isLink(snapshot, file));
}

/** The archived source that a snapshot of this file and these side files makes needless. */
export function replacedBy(file: Deno.FileInfo, sessionId: string, sides: readonly string[]): Snapshot | undefined {
  const linked = linkTo(file, sessionId);
  return linked?.loose?.every(({ path }) => sides.includes(path)) ? linked : undefined;
}

/** Whether a loose snapshot's file has another name, as it has while the agent keeps the session. */
export function isShared(path: string): boolean {
  return (statOf(path)?.nlink ?? 1) > 1;
}

/** The space that removing a snapshot would free. */
export function bytesHeld({ id }: Snapshot): number {
  const { packed, sides, loose, label } = pathsOf(id);
  const inFolders = [sides, loose].flatMap((folder) => filesUnder(folder).map((file) => `${folder}/${file}`));
  const own = [packed, ...inFolders].filter((path) => path !== label && !isShared(path));
  return own.reduce((sum, path) => sum + (statOf(path)?.size ?? 0), 0);
}

export function isLink({ loose, snapshot_path }: Snapshot, file: Deno.FileInfo): boolean {
  return loose !== undefined && isSameFile(statOf(snapshot_path), file);
}

function isSameFile(a: Deno.FileInfo | undefined, b: Deno.FileInfo): boolean {
  return a !== undefined && a.ino !== null && a.ino === b.ino && a.dev === b.dev;
}

function addSides(id: string, known: NonNullable<Snapshot["loose"]>, paths: readonly string[]): Snapshot["loose"] {
  const sides = [...known], had = new Set(known.map(({ path }) => path));
  for (const path of new Set(paths)) {
    const info = had.has(path) ? undefined : statOf(path);
    if (!info?.isFile) continue;
    const kept = looseSidePath(id, sides.length, path);
    // A killed trim may have left a link there, and writing through it would change the agent's file.
    removeQuietly(kept);
    linkOrCopy(fileSource(path, info), kept);
    sides.push({ path, mode: modeOf(info) });
  }
  return sides;
}

function linkOrCopy(source: ByteSource, path: string): void {
  if (source.file !== undefined && source.info && tryLink(source.file, source.info, path)) return;
  using file = Deno.openSync(path, { write: true, createNew: true, mode: 0o600 });
  for (const chunk of chunksOf(source)) writeAll(file, chunk);
  syncFile(file);
}

/** It fails across file systems, on one without links, and if the file has been replaced since it was read. */
function tryLink(from: string, seen: Deno.FileInfo, to: string): boolean {
  try {
    Deno.linkSync(Deno.realPathSync(from), to);
  } catch {
    return false;
  }
  if (isSameFile(statOf(to), seen)) return true;
  Deno.removeSync(to);
  return false;
}

/** Compresses a loose snapshot. Wherever this stops, one whole form of it is there. */
export async function packSnapshot(snapshot: Snapshot, watch?: Watch): Promise<void> {
  const { id, snapshot_path, loose: _, ...subject } = snapshot, paths = pathsOf(id);
  const removePacked = (): void => {
    removeQuietly(paths.packed);
    removeQuietly(paths.sides, { recursive: true });
  };
  removePacked();
  try {
    for (const { path, mode, snapshot_path } of sideSnapshots(snapshot)) {
      await addSideSnapshot(id, fileSource(snapshot_path), { path, mode }, watch);
    }
    await takeSnapshot(id, fileSource(snapshot_path), subject, watch);
  } catch (error) {
    removePacked();
    throw error;
  }
  removeQuietly(paths.label);
  removeQuietly(paths.loose, { recursive: true });
}
