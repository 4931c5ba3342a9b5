import type { SessionFile } from "../model/session.ts";
import { type Holder, isStored, loggedHolder, neededSnapshots, storageKey } from "../recall/holdings.ts";
import { type EditLogEntry, readEditLog } from "../storage/edit_log.ts";
import { ageOf } from "../storage/paths.ts";
import { isArchived, listArchive, listSnapshots, type Snapshot, SNAPSHOT_LIFE_MS } from "../storage/snapshots.ts";

/** A session that exists, and the ids of the snapshots that it needs directly. */
export interface HolderNeeds {
  readonly holder: Holder;
  readonly sources: readonly string[];
}

/** What the state folder holds, and what needs it. */
export interface Survey {
  readonly snapshots: readonly Snapshot[];
  readonly needs: readonly HolderNeeds[];
  /** By id, the snapshots that must stay, each with the sessions that need it. One that only undoes an edit has none. */
  readonly kept: ReadonlyMap<string, readonly Holder[]>;
  readonly log: readonly EditLogEntry[];
  /** The log without the entries that nothing needs. */
  readonly keptLog: readonly EditLogEntry[];
}

/** `located` are the sessions in the agents' folders, and `more` the needs of those that the log does not have yet. */
export function survey(located: readonly SessionFile[], more: readonly HolderNeeds[] = []): Survey {
  const log = readEditLog(), snapshots = [...listSnapshots(), ...listArchive()], current = currentEntries(log, located);
  const needs = [...current].flatMap(([{ needs }, holder]) => needs ? { holder, sources: needs.sources } : []);
  const byId = new Map(snapshots.map((snapshot) => [snapshot.id, snapshot]));
  for (const snapshot of snapshots) {
    if (snapshot.replaces && !byId.has(snapshot.replaces)) byId.set(snapshot.replaces, snapshot);
  }
  const kept = new Map<string, Holder[]>();
  const keep = (ids: readonly string[], holders: Holder[]): void => {
    for (const { id } of neededSnapshots(ids, (id) => byId.get(id))) kept.set(id, [...kept.get(id) ?? [], ...holders]);
  };
  for (const { holder, sources } of [...needs, ...more]) keep(sources, [holder]);

  const recent = snapshots.filter(isRecent), undoing = recent.filter(({ superseded_by }) => !superseded_by);
  const present = [...located, ...current.values()].map(({ id }) => id);
  const ancestry = withAncestors([...present, ...undoing.map(({ session_id }) => session_id)], log);
  // A superseded source goes with the last session of its lineage, as the agent's clean-up would have had it.
  keep(recent.filter(({ superseded_by }) => !superseded_by || ancestry.has(superseded_by)).map(({ id }) => id), []);

  const paths = new Set([...current.values()].map(({ path }) => path));
  const keptLog = log.flatMap((entry): EditLogEntry | [] => {
    const holder = current.get(entry);
    if (holder) return { ...entry, path: holder.path };
    const linksLineage = entry.event === "fork" &&
      (entry.fork_id ? ancestry.has(entry.fork_id) : paths.has(entry.path));
    return linksLineage || ("snapshot" in entry && kept.has(entry.snapshot)) ? entry : [];
  });
  return { snapshots, needs: [...needs, ...more], kept, log, keptLog };
}

function isRecent(snapshot: Snapshot): boolean {
  return !isArchived(snapshot) && ageOf(snapshot.snapshot_path) <= SNAPSHOT_LIFE_MS;
}

/** The latest entry about each session that still exists, with where that is now. */
function currentEntries(log: readonly EditLogEntry[], located: readonly SessionFile[]): Map<EditLogEntry, Holder> {
  const byId = new Map(located.map((file) => [`${file.agent.name} ${file.id}`, file]));
  const latest = new Map<string, [EditLogEntry, Holder]>();
  for (const entry of log) {
    const logged = loggedHolder(entry);
    if (!logged || entry.event === "remove") continue;
    const holder = isStored(logged) ? logged : byId.get(`${logged.agent.name} ${logged.id}`);
    if (holder) latest.set(storageKey(holder), [entry, holder]);
  }
  return new Map([...latest.values()]);
}

function withAncestors(ids: readonly (string | undefined)[], log: readonly EditLogEntry[]): Set<string | undefined> {
  const origins = new Map(log.flatMap((entry) => entry.event === "fork" ? [[entry.fork_id, entry.session_id]] : []));
  const all = new Set(ids);
  all.delete(undefined);
  for (const id of all) if (origins.get(id) !== undefined) all.add(origins.get(id));
  return all;
}
