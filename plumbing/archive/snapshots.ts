// A snapshot is a session as pare keeps it. Those under `snapshots/` can undo an edit, and are always packed. Those under
// `archive/TAG/` are sources of forks, and start loose (see `loose_sources.ts`). There, TAG is that of the session's id.
import { fileError } from "../errors.ts";
import { type ByteSource, fileSource } from "../jsonl/byte_source.ts";
import { type Json, parseObject } from "../jsonl/json.ts";
import { tagOf } from "../model/reference.ts";
import { AtomicFile, removeQuietly, syncQuietly } from "../storage/atomic_file.ts";
import { gunzip, gzip, readLabel } from "../storage/gzip.ts";
import type { Needs } from "../storage/edit_log.ts";
import { basename, dirname, folderEntries, join } from "../storage/paths.ts";
import { checkVersion, lockState, makeStateFolder, readIfThere, STORAGE_VERSION } from "../storage/state_folder.ts";
import { gathered } from "../storage/streams.ts";
import { hasStateFolder, stateFolder } from "../storage/user_folders.ts";
import type { Watch } from "../storage/watch.ts";

/** What a snapshot says about the file that it was taken of. */
export interface Subject {
  readonly path: string;
  readonly mode: number;
  readonly agent?: string;
  readonly session_id?: string;
  readonly needs?: Needs;
  /** Only in labels of format 1: the ranges, as `FROM-TO`, that forks name in it. */
  readonly ranges?: readonly string[];
  /** Only in labels of format 1: the id of an archived source that had the same bytes, and went when this was taken. */
  readonly replaces?: string;
  /** The file is not the session's lines as they are read: it is compressed, or one of several. */
  readonly partial?: boolean;
  /** For a superseded source that was moved here, the id of the session that took its place. */
  readonly superseded_by?: string;
}

/** A file as it was when pare forked, replaced or removed it. */
export interface Snapshot extends Subject {
  readonly id: string;
  /** RFC 3339. */
  readonly created: string;
  /** In bytes, unpacked. */
  readonly size: number;
  /** For a copy in the archive: when its file had last been modified, in milliseconds. */
  readonly modified?: number;
  /** The gzip file, or the plain one of a loose snapshot. */
  readonly snapshot_path: string;
  /** Set while it is loose: its side files, which lie beside it under their position in this list. */
  readonly loose?: readonly Pick<Subject, "path" | "mode">[];
}

/** A file that goes with a snapshot's session, such as a subagent's transcript. */
export type Side = Pick<Snapshot, "path" | "mode" | "snapshot_path">;

/** How long a snapshot can undo an edit or a removal. */
export const SNAPSHOT_LIFE_MS = 30 * 24 * 60 * 60 * 1000;

const MEMORY_BYTES = 8 * 2 ** 20;
const PACKED = ".jsonl.gz";
const LOOSE = ".loose";
const LINES = "session.jsonl";
const FORMAT = "pare-snapshot";
const ARCHIVED_ID = /^(\d{6})-[0-9a-f]{8}$/;

/** The paths that the snapshot with this id has in either form. */
export function pathsOf(id: string): Record<"packed" | "sides" | "loose" | "label" | "lines" | "unneeded", string> {
  const tag = ARCHIVED_ID.exec(id)?.[1], base = join(stateFolder(), tag ? `archive/${tag}` : "snapshots", id);
  const loose = base + LOOSE, label = `${loose}/label.json`, lines = `${loose}/${LINES}`;
  return { packed: base + PACKED, sides: base, loose, label, lines, unneeded: `${base}.unneeded` };
}

/** Whether it is in the archive, where it stays only while a session needs it. */
export function isArchived({ id }: Snapshot): boolean {
  return ARCHIVED_ID.test(id);
}

/** Packs `source` and its side files as the snapshot with this id, which is on the disk when this returns. */
export async function takeSnapshot(
  id: string,
  source: ByteSource,
  subject: Subject,
  sides: readonly Side[],
  watch?: Watch,
): Promise<void> {
  const paths = pathsOf(id);
  // They come first, so that a kill leaves no snapshot with parts missing.
  for (const { path, mode, snapshot_path } of sides) {
    await save(join(paths.sides, crypto.randomUUID() + PACKED), fileSource(snapshot_path), { path, mode }, watch);
  }
  await save(paths.packed, source, subject, watch);
}

async function save(path: string, source: ByteSource, subject: Subject, watch?: Watch): Promise<void> {
  const folder = makeStateFolder(dirname(path).slice(stateFolder().length));
  using file = new AtomicFile(path, 0o600);
  await gzip(source, labelOf({ created: new Date().toISOString(), ...subject, size: source.size }), file, watch);
  file.publish();
  syncQuietly(folder);
}

export function labelOf(facts: Omit<Snapshot, "id" | "snapshot_path">): Json {
  return { format: FORMAT, version: STORAGE_VERSION, ...facts };
}

/** The snapshot in a file, or undefined if pare did not write that. Throws if a newer pare did. */
export function readSnapshot(file: string): Snapshot | undefined {
  const folder = dirname(file), isLoose = file.endsWith(`${LOOSE}/${LINES}`);
  const label = isLoose ? parseObject(readIfThere(`${folder}/label.json`)) : readLabel(file);
  const { format, version, ...facts } = label ?? {};
  if (format !== FORMAT) return undefined;
  checkVersion(file, version);
  if (typeof facts.path !== "string" || typeof facts.created !== "string") return undefined;
  return { id: isLoose ? basename(folder, LOOSE) : basename(file, PACKED), ...facts, snapshot_path: file } as Snapshot;
}

/** The loose form is tried first, because packing removes it last. */
export function findSnapshot(id: string): Snapshot | undefined {
  const { lines, packed } = pathsOf(id);
  return readSnapshot(lines) ?? readSnapshot(packed);
}

/** The snapshots that can undo an edit or a removal, newest first. */
export function listSnapshots(): Snapshot[] {
  return hasStateFolder() ? snapshotsIn(join(stateFolder(), "snapshots")) : [];
}

/** The archived sources with this tag, or all of them, newest first under each tag. */
export function listArchive(tag?: string): Snapshot[] {
  if (!hasStateFolder()) return [];
  const folder = join(stateFolder(), "archive");
  const tags = tag === undefined ? folderEntries(folder).map(({ name }) => name) : [tag];
  return tags.flatMap((tag) => snapshotsIn(join(folder, tag)));
}

/** All that pare has of one session: its archived sources, and then the snapshots that can undo. */
export function snapshotsOfSession(id: string): Snapshot[] {
  return [...listArchive(tagOf(id)), ...listSnapshots()].filter(({ session_id }) => session_id === id);
}

function snapshotsIn(folder: string): Snapshot[] {
  const ids = folderEntries(folder).flatMap(({ name }) => /^(.+)\.(?:loose|jsonl\.gz)$/.exec(name)?.[1] ?? []);
  return [...new Set(ids)].flatMap((id) => findSnapshot(id) ?? [])
    .sort((a, b) => Date.parse(b.created) - Date.parse(a.created));
}

/** They are packed unless the snapshot is loose. */
export function sideSnapshots({ id, loose }: Snapshot): Side[] {
  if (loose) return loose.map((side, at) => ({ ...side, snapshot_path: looseSidePath(id, at, side.path) }));
  const { sides } = pathsOf(id), packed = folderEntries(sides).filter(({ name }) => name.endsWith(PACKED));
  return packed.flatMap(({ name }) => readSnapshot(join(sides, name)) ?? []);
}

/** It keeps the name that it had, by which a program tells what it is. */
export function looseSidePath(id: string, position: number, original: string): string {
  return `${pathsOf(id).loose}/${position}-${basename(original).slice(-100)}`;
}

/** Compresses a snapshot. Wherever this stops, one whole form of it is there. */
export async function packIfLoose({ id }: Snapshot, watch?: Watch): Promise<void> {
  using _lock = await lockState();
  const snapshot = findSnapshot(id);
  if (!snapshot?.loose) return;
  const { id: _id, loose: _loose, snapshot_path, ...subject } = snapshot;
  const paths = pathsOf(id);
  const removePacked = (): void => removeAll(paths.packed, paths.sides);
  removePacked();
  try {
    await takeSnapshot(id, fileSource(snapshot_path), subject, sideSnapshots(snapshot), watch);
  } catch (error) {
    removePacked();
    throw error;
  }
  removeAll(paths.label, paths.loose);
}

/** What makes it a snapshot goes first, so that a kill leaves none with parts missing. */
export function removeSnapshot(id: string): void {
  const { label, packed, loose, sides, unneeded } = pathsOf(id);
  removeAll(label, packed, loose, sides, unneeded);
}

function removeAll(...paths: string[]): void {
  for (const path of paths) removeQuietly(path, { recursive: true });
}

/** A snapshot's bytes at any offset. Only a large packed one holds a file open, since a search may go through thousands. */
export async function openSnapshot(snapshot: Snapshot): Promise<ByteSource> {
  const { loose, snapshot_path: path } = snapshot;
  try {
    if (loose) return { ...fileSource(path), file: undefined, info: undefined };
    return await gathered(gunzip(path), MEMORY_BYTES);
  } catch (error) {
    // A sweep may have packed it since it was found.
    const packed = loose && readSnapshot(pathsOf(snapshot.id).packed);
    if (packed) return openSnapshot(packed);
    throw fileError("unpack", path, error);
  }
}
