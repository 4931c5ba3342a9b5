import { removeQuietly } from "./atomic_file.ts";
import { exists, folderEntries, join } from "./paths.ts";
import { pathsOf } from "./snapshots.ts";
import { stateFolder } from "./user_folders.ts";

const FOLDER_OF_SNAPSHOT = /^(\d{6}-[0-9a-f]{8}|\d{8}-\d{6}-[0-9a-f]{6})(\.loose)?$/;

/**
 * Removes what killed processes left, what `recall` has unpacked, and empty folders. `staying` has the ids of all snapshots
 * that exist or are wanted. The state folder must be locked, so that nothing is being written there.
 */
export function clearLitter(staying: ReadonlySet<string>): void {
  const archive = join(stateFolder(), "archive");
  removeQuietly(join(stateFolder(), "unpacked"), { recursive: true });
  const tagFolders = folderEntries(archive).map(({ name }) => join(archive, name));
  for (const folder of [join(stateFolder(), "snapshots"), ...tagFolders]) {
    for (const { name } of folderEntries(folder)) {
      if (isLitter(name, staying)) removeQuietly(join(folder, name), { recursive: true });
    }
    removeQuietly(folder);
  }
  removeQuietly(archive);
}

function isLitter(name: string, staying: ReadonlySet<string>): boolean {
  const [, id, isLoose] = FOLDER_OF_SNAPSHOT.exec(name) ?? [];
  if (id === undefined) return /^\.pare-.*\.tmp$/.test(name);
  const { label, packed } = pathsOf(id);
  if (!isLoose) return !exists(packed);
  return !exists(label) && (exists(packed) || !staying.has(id));
}
