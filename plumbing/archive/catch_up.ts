// Forks of an earlier pare, and the copies that agents make of forks, hold references that the log knows nothing of. To
// adopt one is to archive what it refers to and to log that. Nothing may be freed before all are adopted.
import { PareError } from "../errors.ts";
import type { SessionFile } from "../model/session.ts";
import { databaseStamp, type FolderSettings } from "../model/store.ts";
import { openSession } from "../read/read_session.ts";
import { exists, isInside, statOf } from "../storage/paths.ts";
import { lockState } from "../storage/state_folder.ts";
import type { Watch } from "../storage/watch.ts";
import { AgentFolders, type Folder, foldersOf } from "./agent_folders.ts";
import { Archivist } from "./archivist.ts";
import { SourceFinder } from "./find_sources.ts";
import { isSameSession, loggedHolder, type Source, storageKey } from "./holdings.ts";
import { detachSource } from "./loose_sources.ts";
import { type References, referencesIn } from "./references_in.ts";
import { listArchive } from "./snapshots.ts";
import { type HolderNeeds, survey } from "./survey.ts";
import { readSearched, type Searched } from "./sweep_if_due.ts";

export interface CatchUpOptions extends Watch {
  readonly settings?: FolderSettings;
  readonly dryRun?: boolean;
  /** Also search the sessions that have not changed since the last search. */
  readonly all?: boolean;
  /** Stop after about this many bytes, unless the search has come within a day of the present. */
  readonly mostBytes?: number;
}

/** A session that was adopted, or would be. */
export interface Adoption extends HolderNeeds {
  /** In a dry run, what its references lead to. Some of that may have no snapshot yet. */
  readonly unkept: readonly Source[];
}

const DAY_MS = 24 * 60 * 60 * 1000;
/** Adopting a session takes about as long as searching this much. */
const ADOPTION_BYTES = 64 * 2 ** 20;
/** File systems round their times. */
const ROUNDING_MS = 2000;

/** Searches every folder that pare has ever seen, from the longest unchanged session on, and adopts what it finds. */
export async function catchUp(
  options: CatchUpOptions,
): Promise<{ adoptions: Adoption[]; searched: Searched; isComplete: boolean }> {
  const { settings, dryRun, mostBytes = Infinity, signal, onProgress } = options, began = Date.now();
  const { changed, folders, known } = await unaccounted(options);
  const finder = new SourceFinder({ settings }), archivist = new Archivist(settings, finder);
  const adoptions: Adoption[] = [];
  let bytes = 0;
  for (const [done, { file: holder, time }] of changed.entries()) {
    if (bytes > mostBytes && time > changed[0].time + ROUNDING_MS && time < began - DAY_MS) {
      return { adoptions, searched: { until: time, folders }, isComplete: false };
    }
    signal?.throwIfAborted();
    onProgress?.(done, changed.length);
    const { references, size, isUnreadable } = await search(holder), needs = known.get(storageKey(holder));
    bytes += size + (references.size ? ADOPTION_BYTES : 0);
    const unkept = (await finder.resolve(holder, references)).sources.filter((one) => !isSameSession(one, holder));
    // It may refer to any source that was there when it last changed.
    const possible = isUnreadable
      ? listArchive().filter(({ created }) => Date.parse(created) <= time + ROUNDING_MS)
      : [];
    const sources = new Set([...needs?.sources ?? [], ...possible.map(({ id }) => id)]);
    const isKnown = ({ snapshot }: Source): boolean => !!snapshot && sources.has(snapshot.replaces ?? snapshot.id);
    if (!possible.length && unkept.every(isKnown)) continue;
    if (dryRun) {
      const archived = unkept.flatMap(({ snapshot }) => snapshot?.id ?? []);
      adoptions.push({ holder, sources: [...sources, ...archived], unkept });
      continue;
    }
    using _lock = await lockState();
    for (const source of unkept) for (const id of await archivist.keepSource(source)) sources.add(id);
    sources.forEach(detachSource);
    archivist.log(holder, { history: needs?.history, sources: [...sources] });
    adoptions.push({ holder, sources: [...sources], unkept: [] });
  }
  return { adoptions, searched: { until: began, folders }, isComplete: true };
}

/** The sessions to search, the folders that they were looked for in, and the needs that the log has, by session. */
async function unaccounted({ settings, all }: CatchUpOptions): Promise<{
  changed: { file: SessionFile; time: number }[];
  folders: Folder[];
  known: Map<string, HolderNeeds>;
}> {
  const places = await AgentFolders.read(settings), { log, needs, byId } = survey(places), before = readSearched();
  const logged = log.flatMap((entry) => loggedHolder(entry) ?? []);
  const oneInEach = new Map([...logged, ...places.located].map((file) => [file.path.replace(/[^/]*$/, ""), file]));
  const seen = new Map([...before.folders, ...oneInEach.values().flatMap(foldersOf)].map((one) => [one.path, one]));
  const folders = [...seen.values()].filter((folder) => places.sessionsIn(folder));
  // An earlier pare logged forks and edits without their needs, and some without their ids.
  const named = logged.filter(({ path }) => exists(path))
    .map((file) => ({ ...file, id: file.id ?? file.agent.store.identify(file.path).id }));
  const everywhere = [...folders.flatMap((folder) => places.sessionsIn(folder)!), ...named, ...places.located];
  const files = new Map(everywhere.map((file) => [storageKey(file), file]));
  for (const { holder, sources } of needs) if (sources.every((id) => byId.has(id))) files.delete(storageKey(holder));
  const wasSearched = ({ path }: SessionFile, time: number): boolean =>
    !all && time < before.until - ROUNDING_MS && before.folders.some((folder) => isInside(path, folder.path));
  const changed = [...files.values()].flatMap(withChangeTime).filter(({ file, time }) => !wasSearched(file, time));
  const known = new Map(needs.map((need) => [storageKey(need.holder), need]));
  return { changed: changed.sort((a, b) => a.time - b.time), folders, known };
}

/** A file that was moved or copied here may keep its old time of modification, but not that of its last change. */
function withChangeTime(file: SessionFile): { file: SessionFile; time: number } | [] {
  try {
    const info = statOf(file.path), stamp = databaseStamp(file);
    return info ? { file, time: stamp?.modified ?? Math.max(Number(info.mtime), Number(info.ctime)) } : [];
  } catch {
    return [];
  }
}

async function search(file: SessionFile): Promise<{ references: References; size: number; isUnreadable?: boolean }> {
  try {
    const source = await openSession(file);
    return { references: referencesIn(source), size: source.size };
  } catch (error) {
    if (!(error instanceof PareError)) throw error;
    return { references: new Map(), size: 0, isUnreadable: error.code === "file" && exists(file.path) };
  }
}
