// The index of the archive. `tags/TAG/ID.json` says that the snapshot ID starts with the state which TAG names. A snapshot
// can have many states, since a session grows, and six digits can by chance name several.
import { parseObject } from "../jsonl/json.ts";
import { removeQuietly } from "../storage/atomic_file.ts";
import { basename, exists, filesUnder, folderEntries, join } from "../storage/paths.ts";
import { checkVersion, makeStateFolder, readIfThere, STORAGE_VERSION, writeWhole } from "../storage/state_folder.ts";
import { hasStateFolder, stateFolder } from "../storage/user_folders.ts";

/** What is known of the lines that a tag names. */
export interface Tagged {
  readonly tag: string;
  /** How many they are. Unknown for the tag of a session's id. */
  readonly lines?: number;
  /** The ranges that pare wrote for them, as `FROM-TO`, if that was recorded. */
  readonly ranges?: readonly string[];
}

/** By the id of a snapshot: its state with this tag. */
export function lookUpTag(tag: string): Map<string, Tagged> {
  const found = new Map<string, Tagged>();
  for (const { name } of hasStateFolder() ? folderEntries(join(stateFolder(), "tags", tag)) : []) {
    if (!name.endsWith(".json")) continue;
    const path = join(stateFolder(), "tags", tag, name), entry = parseObject(readIfThere(path));
    checkVersion(path, entry?.version);
    if (entry) found.set(basename(name, ".json"), { ...entry, tag });
  }
  return found;
}

/** The state folder must be locked. */
export function addTag(id: string, { tag, lines, ranges = [] }: Tagged): void {
  const all = new Set([...lookUpTag(tag).get(id)?.ranges ?? [], ...ranges]);
  writeWhole(join(makeStateFolder("tags", tag), `${id}.json`), { version: STORAGE_VERSION, lines, ranges: [...all] });
}

/** The files that hold a snapshot's tags. It looks through the whole index. */
export function tagFilesOf(id: string): string[] {
  const folder = join(stateFolder(), "tags");
  return folderEntries(folder).map(({ name }) => join(folder, name, `${id}.json`)).filter(exists);
}

/** Removes the tags of all other snapshots. The state folder must be locked. */
export function keepTagsOf(ids: ReadonlySet<string>): void {
  const folder = join(stateFolder(), "tags");
  for (const file of filesUnder(folder)) if (!ids.has(basename(file, ".json"))) removeQuietly(join(folder, file));
  for (const { name } of folderEntries(folder)) removeQuietly(join(folder, name));
  removeQuietly(folder);
}
