import { type EditLogEntry, type Needs, readEditLog } from "../storage/edit_log.ts";
import { ageOf } from "../storage/paths.ts";
import type { AgentFolders } from "./agent_folders.ts";
import { type Holder, isSameSession, loggedHolder, neededSnapshots, storageKey } from "./holdings.ts";
import { isArchived, listArchive, listSnapshots, type Snapshot, SNAPSHOT_LIFE_MS } from "./snapshots.ts";

/** A session that exists, or may, with what it needs directly. */
export interface HolderNeeds extends Needs {
  readonly holder: Holder;
}

/** What the state folder holds, and what needs it. */
export interface Survey {
  readonly snapshots: readonly Snapshot[];
  /** By the id under which it is needed. */
  readonly byId: ReadonlyMap<string, Snapshot>;
  readonly needs: readonly HolderNeeds[];
  /** By id, the snapshots that must stay, each with the sessions that need it. One that only undoes an edit has none. */
  readonly kept: ReadonlyMap<string, readonly Holder[]>;
  readonly log: readonly EditLogEntry[];
  /** The latest entry about each session that exists, with where that is now. */
  readonly current: ReadonlyMap<EditLogEntry, Holder>;
  /** The ids of the sessions that exist or can be restored, and of all that they descend from. */
  readonly ancestry: ReadonlySet<string | undefined>;
}

/** What to suppose. */
interface Supposing {
  /** The needs of sessions that the log does not have yet. */
  readonly adoptions?: readonly HolderNeeds[];
  /** Sessions and snapshots that are about to go. */
  readonly going?: readonly Holder[];
  readonly purged?: readonly Snapshot[];
}

export function survey(folders: AgentFolders, { adoptions = [], going = [], purged = [] }: Supposing = {}): Survey {
  const stays = (holder: Holder): boolean => !going.some((other) => isSameSession(holder, other));
  const log = readEditLog(), current = currentEntries(log, folders, stays);
  const snapshots = [...listSnapshots(), ...listArchive()].filter(({ id }) => !purged.some((one) => one.id === id));
  const logged = [...current].flatMap(([{ needs }, holder]) => needs ? { ...needs, holder } : []);
  const needs = [...logged, ...adoptions.filter(({ holder }) => stays(holder))];
  const byId = new Map(snapshots.map((snapshot) => [snapshot.id, snapshot]));
  for (const snapshot of snapshots) if (snapshot.replaces) byId.getOrInsert(snapshot.replaces, snapshot);

  const kept = new Map<string, Holder[]>();
  const keep = (ids: readonly string[], ...holders: Holder[]): void => {
    for (const { id } of neededSnapshots(ids, (id) => byId.get(id))) kept.getOrInsert(id, []).push(...holders);
  };
  for (const { holder, sources } of needs) keep(sources, holder);
  const undoing = snapshots.filter(canUndo);
  const present = [...folders.located.filter(stays), ...current.values()].map(({ id }) => id);
  const ancestry = withAncestors([...present, ...undoing.map(({ session_id }) => session_id)], log, snapshots);
  // A superseded source stays for as long as a session that took its place.
  const superseded = snapshots.filter(({ superseded_by }) => superseded_by && ancestry.has(superseded_by));
  keep([...undoing, ...superseded].map(({ id }) => id));
  return { snapshots, byId, needs, kept, log, current, ancestry };
}

function canUndo(snapshot: Snapshot): boolean {
  return !isArchived(snapshot) && !snapshot.superseded_by && ageOf(snapshot.snapshot_path) <= SNAPSHOT_LIFE_MS;
}

function currentEntries(
  log: readonly EditLogEntry[],
  folders: AgentFolders,
  stays: (holder: Holder) => boolean,
): Map<EditLogEntry, Holder> {
  const latest = new Map<string, [EditLogEntry, Holder]>();
  for (const entry of log) {
    const logged = entry.event === "remove" ? undefined : loggedHolder(entry), holder = logged && folders.find(logged);
    if (holder && stays(holder)) latest.set(storageKey(holder), [entry, holder]);
  }
  return new Map([...latest.values()]);
}

function withAncestors(
  ids: readonly (string | undefined)[],
  log: readonly EditLogEntry[],
  snapshots: readonly Snapshot[],
): Set<string | undefined> {
  const origins = new Map(log.flatMap((entry) => entry.event === "fork" ? [[entry.fork_id, entry.session_id]] : []));
  const replaced = Map.groupBy(snapshots, ({ superseded_by }) => superseded_by), all = new Set(ids);
  all.delete(undefined);
  for (const id of all) {
    const earlier = [origins.get(id), ...replaced.get(id)?.map(({ session_id }) => session_id) ?? []];
    for (const other of earlier) if (other !== undefined) all.add(other);
  }
  return all;
}
