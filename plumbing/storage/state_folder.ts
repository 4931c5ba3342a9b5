import { fileError, PareError } from "../errors.ts";
import { join } from "./paths.ts";
import { stateFolder } from "./user_folders.ts";

/** The format of snapshots and of the edit log's entries. */
export const STORAGE_VERSION = 1;

/** Makes a folder in pare's state folder, for its owner alone, and returns its path. */
export function makeStateFolder(...names: string[]): string {
  const folder = join(stateFolder(), ...names);
  try {
    Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw fileError("create", folder, error);
  }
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

/** Writes a small file of JSON so that a reader sees all of it or none. The state folder must be locked. */
export function writeWhole(path: string, value: unknown): void {
  try {
    Deno.writeTextFileSync(`${path}.new`, JSON.stringify(value), { mode: 0o600 });
    Deno.renameSync(`${path}.new`, path);
  } catch (error) {
    throw fileError("write", path, error);
  }
}
