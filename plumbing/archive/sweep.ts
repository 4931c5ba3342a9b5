import type { FolderSettings } from "../model/store.ts";
import { removeQuietly } from "../storage/atomic_file.ts";
import { type EditLogEntry, rewriteEditLog } from "../storage/edit_log.ts";
import { ageOf, exists, folderEntries, join } from "../storage/paths.ts";
import { lockState } from "../storage/state_folder.ts";
import { stateFolder } from "../storage/user_folders.ts";
import { AgentFolders } from "./agent_folders.ts";
import { catchUp } from "./catch_up.ts";
import { neededSnapshots } from "./holdings.ts";
import { isShared } from "./loose_sources.ts";
import { isArchived, packIfLoose, pathsOf, removeSnapshot, type Snapshot, SNAPSHOT_LIFE_MS } from "./snapshots.ts";
import { type Survey, survey } from "./survey.ts";
import { markPath, readSearched, recordSweep } from "./sweep_if_due.ts";
import { keepTagsOf } from "./tags.ts";

/** A sweep that nobody asked for does about half a second of either. The next one goes on from there. */
const SEARCHED_BYTES = 256 * 2 ** 20;
const PACKED_BYTES = 64 * 2 ** 20;
const FOLDER_OF_SNAPSHOT = /^(\d{6}-[0-9a-f]{8}|\d{8}-\d{6}-[0-9a-f]{6})(\.loose)?$/;

/** What `gc` does, within limits. A source goes only 30 days after a sweep first saw that nothing needs it. */
export async function sweep(settings?: FolderSettings): Promise<void> {
  // A sweep that fails is not tried again at every edit.
  recordSweep(readSearched());
  const found = survey(await AgentFolders.read(settings));
  const logged = found.log.flatMap(({ needs }) => needs?.sources ?? []);
  const asked = new Set([...logged, ...found.snapshots.flatMap(({ needs }) => needs?.sources ?? [])]);
  // A source that nothing ever asked for shows that the log was deleted.
  const all = found.snapshots.some((snapshot) => isArchived(snapshot) && !asked.has(snapshot.id));
  const { searched, isComplete } = await catchUp({ settings, all, mostBytes: all ? Infinity : SEARCHED_BYTES });
  recordSweep(searched);
  if (!isComplete) return;
  const named = new Set(neededSnapshots(logged, (id) => found.byId.get(id)).map(({ id }) => id));
  const isSource = (one: Snapshot): boolean => isArchived(one) || Boolean(one.superseded_by) || named.has(one.id);
  const mayGo = (one: Snapshot): boolean => wasUnneeded(found, one) && (!isSource(one) || hasWaited(one.id));
  let room = PACKED_BYTES;
  for (const snapshot of packable(await freeUnneeded(settings, mayGo))) {
    if (snapshot.size > room) continue;
    room -= snapshot.size;
    await packIfLoose(snapshot);
  }
}

/** What became free only after the search for references may be needed by a session that the search did not see. */
export function wasUnneeded({ byId, kept }: Survey, { id }: Snapshot): boolean {
  return byId.get(id)?.id === id && !kept.has(id);
}

/** Whether a snapshot has been unneeded for long enough. The first call for it starts the wait. */
function hasWaited(id: string): boolean {
  const { unneeded } = pathsOf(id);
  if (!exists(unneeded)) Deno.writeTextFileSync(unneeded, "", { mode: 0o600 });
  return ageOf(unneeded) > SNAPSHOT_LIFE_MS;
}

/**
 * Removes the snapshots that nothing needs and that `mayGo`, with their entries in the log and what killed processes
 * left. It returns the survey that it went by.
 */
export async function freeUnneeded(
  settings: FolderSettings | undefined,
  mayGo: (snapshot: Snapshot) => boolean,
): Promise<Survey> {
  using _lock = await lockState();
  const found = survey(await AgentFolders.read(settings)), { snapshots, kept, needs, log } = found;
  const staying = new Set<string>();
  for (const snapshot of snapshots) {
    const { id, replaces = id } = snapshot;
    if (kept.has(id)) removeQuietly(pathsOf(id).unneeded);
    if (kept.has(id) || !mayGo(snapshot)) staying.add(id).add(replaces);
    else removeSnapshot(id);
  }
  keepTagsOf(staying);
  clearLitter(new Set([...staying, ...needs.flatMap(({ sources }) => sources)]));
  const keptLog = entriesToKeep(found, staying);
  if (keptLog.length < log.length || keptLog.some(({ path }, at) => path !== log[at].path)) rewriteEditLog(keptLog);
  if (!staying.size && !keptLog.length) removeQuietly(markPath());
  return found;
}

/** A session that has gone may come back, so its entries stay for as long as something that it needed does. */
function entriesToKeep({ log, current, ancestry }: Survey, staying: ReadonlySet<string>): EditLogEntry[] {
  const paths = new Set([...current.values()].map(({ path }) => path));
  return log.flatMap((entry): EditLogEntry | [] => {
    const holder = current.get(entry);
    if (holder) return { ...entry, path: holder.path };
    const linksLineage = entry.event === "fork" &&
      (entry.fork_id ? ancestry.has(entry.fork_id) : paths.has(entry.path));
    const mayComeBack = !paths.has(entry.path) && entry.needs?.sources.some((id) => staying.has(id));
    return linksLineage || mayComeBack || ("snapshot" in entry && staying.has(entry.snapshot)) ? entry : [];
  });
}

/** Removes what killed processes left, what `recall` has unpacked, and empty folders. */
function clearLitter(wanted: ReadonlySet<string>): void {
  const archive = join(stateFolder(), "archive");
  removeQuietly(join(stateFolder(), "unpacked"), { recursive: true });
  const tagFolders = folderEntries(archive).map(({ name }) => join(archive, name));
  for (const folder of [join(stateFolder(), "snapshots"), ...tagFolders]) {
    for (const { name } of folderEntries(folder)) {
      if (isLitter(name, wanted)) removeQuietly(join(folder, name), { recursive: true });
    }
    removeQuietly(folder);
  }
  removeQuietly(archive);
}

function isLitter(name: string, wanted: ReadonlySet<string>): boolean {
  const [, id, isLoose] = FOLDER_OF_SNAPSHOT.exec(name) ?? [];
  if (id === undefined) {
    return /^\.pare-.*\.tmp$/.test(name) || (name.endsWith(".unneeded") && !wanted.has(name.split(".")[0]));
  }
  const { label, packed } = pathsOf(id);
  if (!isLoose) return !exists(packed);
  return !exists(label) && (exists(packed) || !wanted.has(id));
}

/** The loose snapshots that stay, other than links to a file that the agent still has. */
export function packable({ snapshots, kept }: Survey): Snapshot[] {
  return snapshots.filter((snapshot) => snapshot.loose && kept.has(snapshot.id) && !isShared(snapshot.snapshot_path));
}
