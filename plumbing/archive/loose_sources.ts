// A source enters the archive loose, as a plain file, and a sweep packs it later. Every function here that writes wants the
// state folder locked.
import { attempt, fileError, wherePossible } from "../errors.ts";
import { type ByteSource, chunksOf, fileSource, statFile } from "../jsonl/byte_source.ts";
import { tagOf } from "../model/reference.ts";
import type { Session } from "../model/session.ts";
import { removeQuietly, temporaryPathIn } from "../storage/atomic_file.ts";
import type { Needs } from "../storage/edit_log.ts";
import { writeAll } from "../storage/open_files.ts";
import { exists, join, modeOf, statOf } from "../storage/paths.ts";
import { makeStateFolder, writeWhole } from "../storage/state_folder.ts";
import { hasStateFolder, stateFolder } from "../storage/user_folders.ts";
import { labelOf, listArchive, looseSidePath, pathsOf, removeSnapshot, type Snapshot } from "./snapshots.ts";

/** A copy of a larger file could fill the disk, and would take longer than the edit. */
const LARGEST_COPY = 256 * 2 ** 20;

/** For a smaller file, another thread costs more than it saves. */
const LEAST_EARLY_COPY = 2 ** 20;

/** A copy of a source that the system makes while the fork is written. */
export interface EarlyCopy extends Disposable {
  /** Undefined if it failed. The failure shows when the copy is made again. */
  readonly path: Promise<string | undefined>;
}

export interface Copying {
  /** A link will do, since only the session itself needs its lines. */
  readonly link?: boolean;
  readonly early?: EarlyCopy;
}

export function startCopy({ id, source: { file, size } }: Session): EarlyCopy | undefined {
  if (file === undefined || size < LEAST_EARLY_COPY || size > LARGEST_COPY || !hasStateFolder()) return undefined;
  // An earlier state of it may need only the rest.
  if (exists(join(stateFolder(), "archive", tagOf(id)))) return undefined;
  const to = attempt(() => temporaryPathIn(makeStateFolder()));
  if (to === undefined) return undefined;
  const remove = (): undefined => void removeQuietly(to);
  return { path: Deno.copyFile(file, to).then(() => to, remove), [Symbol.dispose]: remove };
}

/**
 * Keeps a session as it was read, with the files that hold more of its steps, in the snapshot that has an earlier state of
 * it if there is one. It is copied, since a hard link would change with a file that is overwritten.
 */
export async function archiveSession(
  session: Session,
  needs: Needs,
  { link = false, early }: Copying = {},
): Promise<{ id: string; isNew: boolean }> {
  const { agent, path, id: session_id, source } = session, tag = tagOf(session_id);
  const mayLink = link || source.size > LARGEST_COPY;
  const own = listArchive(tag).filter((other) => other.loose && other.session_id === session_id && other.path === path);
  const linked = own.find((other) => isLink(other, source.info));
  const known = linked ?? own.find((other) => !isShared(other.snapshot_path) && startsWith(source, other));
  const id = known?.id ?? `${tag}-${crypto.randomUUID().slice(0, 8)}`, paths = pathsOf(id);
  try {
    makeStateFolder("archive", tag, `${id}.loose`);
    if (known && !linked) append(source, paths.lines);
    else {
      const staysLinked = mayLink && (linked !== undefined || tryLink(source, paths.lines));
      if (!staysLinked) copy(source, paths.lines, await early?.path);
    }
    const sides = agent.store.stepFiles?.(session).map(({ path }) => path) ?? [];
    const facts = {
      created: known?.created ?? new Date().toISOString(),
      size: source.size,
      modified: source.info?.mtime?.getTime(),
      path,
      mode: modeOf(source.info ?? statFile(path)),
      agent: agent.name,
      session_id,
      needs: { ...needs, sources: [...new Set([...known?.needs?.sources ?? [], ...needs.sources])] },
      ranges: known?.ranges,
      loose: addSides(id, sides, known?.loose),
    };
    // The label comes last: a folder without one is not a snapshot.
    writeWhole(paths.label, labelOf(facts));
    if (known) removeQuietly(paths.unneeded);
    return { id, isNew: !known };
  } catch (error) {
    if (!known) removeSnapshot(id);
    throw fileError(`keep ${path} in`, paths.loose, error);
  }
}

function startsWith(source: ByteSource, { snapshot_path, modified }: Snapshot): boolean {
  const start = fileSource(snapshot_path);
  if (start.size === source.size && modified !== undefined && modified === source.info?.mtime?.getTime()) return true;
  if (start.size > source.size) return false;
  const theirs = chunksOf(start);
  return chunksOf({ ...source, size: start.size }).every((chunk) => Buffer.compare(chunk, theirs.next().value) === 0);
}

/** Adds what the file at `path` lacks of `source`. */
function append(source: ByteSource, path: string): void {
  using file = Deno.openSync(path, { append: true, create: true, mode: 0o600 });
  for (const chunk of chunksOf(source, file.statSync().size)) writeAll(file, chunk);
}

/** It replaces a link that is there. The system's own copy takes no space on a file system that can clone. */
function copy(source: ByteSource, path: string, early?: string): void {
  const temporary = `${path}.new`, { file, info } = source;
  removeQuietly(temporary);
  try {
    if (file !== undefined && info) {
      if (early) Deno.renameSync(early, temporary);
      else Deno.copyFileSync(file, temporary);
      wherePossible(() => Deno.chmodSync(temporary, 0o600));
      // A file that has changed since it was read gives its lines, or an error, through `source`.
      const now = statFile(file);
      if (!isSameFile(now, info) || now.size !== source.size) Deno.removeSync(temporary);
    }
    append(source, temporary);
    Deno.renameSync(temporary, path);
  } catch (error) {
    removeQuietly(temporary);
    throw error;
  }
}

/** Makes a copy of a source that is only linked, now that another session needs it. */
export function detachSource(id: string): void {
  const { lines } = pathsOf(id), info = statOf(lines);
  if (info && isShared(lines) && info.size <= LARGEST_COPY) copy(fileSource(lines, info), lines);
}

/** It fails across file systems, on one without links, and if the file has been replaced since it was read. */
function tryLink({ file, info }: ByteSource, to: string): boolean {
  if (file === undefined) return false;
  try {
    Deno.linkSync(Deno.realPathSync(file), to);
  } catch {
    return false;
  }
  if (isSameFile(statOf(to), info)) return true;
  Deno.removeSync(to);
  return false;
}

/** Agents write these files once, or append to them, so a link will do. */
function addSides(id: string, paths: readonly string[], known: Snapshot["loose"] = []): Snapshot["loose"] {
  const sides = [...known], had = new Set(known.map(({ path }) => path));
  for (const path of new Set(paths)) {
    const info = had.has(path) ? undefined : statOf(path);
    if (!info?.isFile) continue;
    const kept = looseSidePath(id, sides.length, path), side = fileSource(path, info);
    if (!tryLink(side, kept)) copy(side, kept);
    sides.push({ path, mode: modeOf(info) });
  }
  return sides;
}

/** Whether a snapshot is this very file under another name. */
export function isLink({ loose, snapshot_path }: Snapshot, file: Deno.FileInfo | undefined): boolean {
  return loose !== undefined && isSameFile(statOf(snapshot_path), file);
}

function isSameFile(a: Deno.FileInfo | undefined, b: Deno.FileInfo | undefined): boolean {
  return a !== undefined && a.ino !== null && a.ino === b?.ino && a.dev === b.dev;
}

/** Whether a loose snapshot's file has another name, as a link has while the agent keeps the session. */
export function isShared(path: string): boolean {
  return (statOf(path)?.nlink ?? 1) > 1;
}
