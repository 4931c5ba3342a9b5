import { fileError, onFile, PareError } from "../errors.ts";
import { syncFile, writeAll } from "./open_files.ts";
import { join } from "./paths.ts";
import { stateFolder } from "./user_folders.ts";

/** The format of snapshots and of the edit log's entries. */
export const STORAGE_VERSION = 1;

/** Makes a folder in pare's state folder, for its owner alone, and returns its path. */
export function makeStateFolder(...names: string[]): string {
  const folder = join(stateFolder(), ...names);
  onFile("create", folder, () => Deno.mkdirSync(folder, { recursive: true, mode: 0o700 }));
  return folder;
}

/** Throws if `path` says that a later pare wrote it. */
export function checkVersion(path: string, version: unknown): void {
  if (typeof version !== "number" || version <= STORAGE_VERSION) return;
  throw new PareError(
    "newer-format",
    `${path} has format version ${version}, and this pare reads up to ${STORAGE_VERSION}`,
    "A newer pare wrote it. Run `pare update`.",
  );
}

/**
 * Lets one pare at a time change the edit log and the archive. An edit holds it from archiving until its file has a name, so a
 * sweep never sees a source without the fork that needs it. The system frees the lock of a process that is killed.
 */
export async function lockState(): Promise<Disposable> {
  const path = join(makeStateFolder(), "lock");
  try {
    const file = Deno.openSync(path, { write: true, create: true, mode: 0o600 });
    await file.lock(true);
    return file;
  } catch (error) {
    throw fileError("lock", path, error);
  }
}

/** The text of a file, or none if it is not there. Without the lock, a sweep may remove one at any moment. */
export function readIfThere(path: string): string {
  try {
    return Deno.readTextFileSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return "";
    throw fileError("read", path, error);
  }
}

/** Appends lines to a file in the state folder in one write, so that those of two processes never mix. */
export function appendLines(name: string, lines: readonly string[], { sync = false } = {}): void {
  const path = join(makeStateFolder(), name);
  onFile("write", path, () => {
    using file = Deno.openSync(path, { read: true, append: true, create: true, mode: 0o600 });
    writeAll(file, new TextEncoder().encode(`${endsTorn(file) ? "\n" : ""}${lines.join("\n")}\n`));
    if (sync) syncFile(file);
  });
}

/** A full disk can leave half a line. */
function endsTorn(file: Deno.FsFile): boolean {
  const last = new Uint8Array(1);
  file.seekSync(Math.max(0, file.statSync().size - 1), Deno.SeekMode.Start);
  return file.readSync(last) === 1 && last[0] !== 10;
}

/** Writes a small file of JSON so that a reader sees all of it or none. The state folder must be locked. */
export function writeWhole(path: string, value: unknown): void {
  onFile("write", path, () => {
    Deno.writeTextFileSync(`${path}.new`, JSON.stringify(value), { mode: 0o600 });
    Deno.renameSync(`${path}.new`, path);
  });
}
