import { fileError, PareError } from "../errors.ts";
import { fileSource, statFile } from "../jsonl/byte_source.ts";
import { type AtomicFile, removeQuietly } from "./atomic_file.ts";
import { findWriter } from "./find_writer.ts";
import { basename, dirname, folderEntries, join } from "./paths.ts";

const PATIENCE_MS = 2000;

function isUnchanged(path: string, seen: Deno.FileInfo): boolean {
  const { ino, size, mtime } = statFile(path);
  return ino === seen.ino && size === seen.size && Number(mtime) === Number(seen.mtime);
}

export function checkUnchanged(path: string, seen: Deno.FileInfo): void {
  if (!isUnchanged(path, seen)) throw changedError(path);
}

function changedError(path: string): PareError {
  return new PareError(
    "source-changed",
    `${path} has changed since it was read`,
    "It was left as it is. Try again when nothing is writing to it.",
  );
}

/**
 * Puts `file` in the place of the one that `seen` describes, or throws and leaves that one there.
 *
 * No system renames on condition that a file is unchanged, and agents take no lock. So a writer can slip in between the
 * last check and the rename, and its line lands in a file that has lost its name. Hence the old file gets a second name
 * first and is checked again afterwards, when no new writer can reach it. If one did slip in, the old file goes back.
 */
export async function swapFile(file: AtomicFile, seen: Deno.FileInfo): Promise<void> {
  const { path } = file;
  file.sync();
  const old = secondName(path, seen.size);
  try {
    checkUnchanged(path, seen);
    file.replace();
  } catch (error) {
    removeQuietly(old);
    throw error;
  }
  // In this order: a writer that has closed the file has written all that it will.
  if (findWriter(old, basename(path)) === undefined && isUnchanged(old, seen)) return removeQuietly(old);
  const ours = secondName(path, file.size);
  Deno.renameSync(old, path);
  await carryOver(ours, file.size, path);
  throw changedError(path);
}

/** Links a hidden name to a file. It holds the file's size, by which `strandedCopies` tells whether more came. */
function secondName(path: string, size: number): string {
  const name = join(dirname(path), `.${basename(path)}.${crypto.randomUUID().slice(0, 8)}.${size}.pare`);
  try {
    Deno.linkSync(path, name);
  } catch (error) {
    const { message } = fileError("make a hard link to", path, error);
    throw new PareError("file", message, "Replacing a file safely needs one. Write a new file instead.");
  }
  return name;
}

/** Moves what was appended to `from`, in the moment when it had the name `path`, to the file that has it now. */
async function carryOver(from: string, size: number, path: string): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  while (findWriter(from, basename(path)) !== undefined) {
    if (performance.now() > deadline) {
      throw new PareError("source-changed", `${path} was opened during the edit: its new lines go to ${from}`);
    }
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  const source = fileSource(from), appended = new Uint8Array(Math.max(0, source.size - size));
  source.read(appended, size);
  if (appended.length) Deno.writeFileSync(path, appended, { append: true });
  removeQuietly(from);
}

/**
 * Clears away the second names that a killed swap of `path` left, and returns those that hold lines which `path` lacks.
 * No other swap may be under way.
 */
export function strandedCopies(path: string): string[] {
  const folder = dirname(path), { ino } = statFile(path), stranded: string[] = [];
  for (const { name } of folderEntries(folder)) {
    const [, of, size] = /^\.(.+)\.[0-9a-f]{8}\.(\d+)\.pare$/.exec(name) ?? [];
    if (of !== basename(path)) continue;
    const copy = join(folder, name), info = statFile(copy);
    const inUse = info.size > Number(size) || findWriter(copy, of) !== undefined;
    if (info.ino !== ino && inUse) stranded.push(copy);
    else removeQuietly(copy);
  }
  return stranded;
}
