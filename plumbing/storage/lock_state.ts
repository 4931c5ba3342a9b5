import { fileError } from "../errors.ts";
import { makeStateFolder } from "./edit_log.ts";
import { join } from "./paths.ts";

/**
 * Lets one pare at a time change the log and the archive. An edit holds it from archiving until its file has a name, so a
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
