import { agentNamed } from "../agents/mod.ts";
import { PareError } from "../errors.ts";
import type { ByteSource } from "../jsonl/byte_source.ts";
import { tagOf } from "../model/reference.ts";
import type { SessionFile } from "../model/session.ts";
import { databaseAt, databaseStamp } from "../model/store.ts";
import { type EditLogEntry, type Needs, readEditLog } from "../storage/edit_log.ts";
import { isInside, statOf } from "../storage/paths.ts";
import { hasStateFolder, stateFolder } from "../storage/user_folders.ts";
import { findSnapshot, listSnapshots, openSnapshot, readSnapshot, type Snapshot } from "./snapshots.ts";
import type { Tagged } from "./tags.ts";

/** A session, or its file once the id is known. */
export type Holder = Pick<SessionFile, "agent" | "path" | "id">;

/** The lines that a tag names: in a snapshot, or in a session that the archive does not have. */
export interface Source extends SessionFile, Tagged {
  readonly snapshot?: Snapshot;
  /** Its lines come in the order of the file, which is not the client's. */
  readonly unsorted?: boolean;
}

/** The session in a snapshot, if it holds one. Without a `state`, it has the tag of its id. It is unpacked once. */
export function sourceIn(snapshot: Snapshot, state?: Partial<Tagged>): Source | undefined {
  const { session_id: id, snapshot_path: path, ranges } = snapshot, agent = agentNamed(snapshot.agent);
  if (!agent || id === undefined || snapshot.partial) return undefined;
  let opened: Promise<ByteSource> | undefined;
  return { agent, id, path, tag: tagOf(id), ranges, ...state, snapshot, open: () => opened ??= openSnapshot(snapshot) };
}

/** The snapshot that a session is read from, if it is read from one. */
export function snapshotOf({ path }: Pick<Holder, "path">): Snapshot | undefined {
  return hasStateFolder() && isInside(path, stateFolder()) ? readSnapshot(path) : undefined;
}

/** The session's own path, also if it was read from a snapshot, unless the file there no longer has all its lines. */
export function usualPath(file: Pick<Holder, "path">): string {
  const snapshot = snapshotOf(file);
  return snapshot && (statOf(snapshot.path)?.size ?? 0) >= snapshot.size ? snapshot.path : file.path;
}

/** What a session needs, or undefined if pare has no record of it. */
export function needsOf(holder: Holder): Needs | undefined {
  const snapshot = snapshotOf(holder);
  if (snapshot) return snapshot.needs;
  const entries = readEditLog(holder).filter((entry) =>
    entry.event !== "remove" && loggedHolder(entry)?.agent.name === holder.agent.name
  );
  const hasId = (entry: EditLogEntry): boolean => loggedHolder(entry)!.id === holder.id;
  const here = entries.findLast((entry) => entry.path === holder.path && (hasId(entry) || !databaseAt(holder)));
  return (here ?? (hasUniqueId(holder) ? entries.findLast(hasId) : undefined))?.needs;
}

/** The snapshot that has what was kept under this id. */
export function sourceWithId(id: string): Snapshot | undefined {
  return findSnapshot(id) ?? listSnapshots().find(({ replaces }) => replaces === id);
}

/** The snapshots with these ids and all that they need in turn, the nearest first. */
export function neededSnapshots(
  ids: Iterable<string>,
  withId: (id: string) => Snapshot | undefined = sourceWithId,
): Snapshot[] {
  const wanted = new Set(ids), found = new Map<string, Snapshot>();
  // A set's iterator also visits what is added meanwhile.
  for (const id of wanted) {
    const snapshot = withId(id);
    if (snapshot) found.set(snapshot.id, snapshot);
    for (const source of snapshot?.needs?.sources ?? []) wanted.add(source);
  }
  return [...found.values()];
}

/** Whether the agent still has the session at this path. In doubt, it has. */
export function isStored(file: Holder): boolean {
  try {
    Deno.statSync(file.path);
    const database = databaseAt(file), { path, id = "" } = file;
    if (!database) return true;
    // A stamp adds up all of the session's rows.
    return database.importer?.has({ path, id }) ?? databaseStamp(file) !== undefined;
  } catch (error) {
    if (error instanceof PareError) return error.code !== "session-not-found";
    return !(error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory);
  }
}

export function isSameSession(a: Holder, b: Holder): boolean {
  return a.path === b.path && a.id === b.id;
}

/** What tells one stored session from another. Only a database has several at one path. */
export function storageKey({ agent, path, id }: Holder): string {
  return agent.store.database ? `${path}#${id}` : path;
}

/** Whether the id says which session it is, even after its agent has moved the file. One that is only a file's name does not. */
export function hasUniqueId({ agent, id }: Holder): boolean {
  return id !== undefined && agent.store.ids.parse(id) !== undefined;
}

/** The session at the `path` of an entry of the edit log, if pare knows its agent. */
export function loggedHolder(entry: EditLogEntry): Holder | undefined {
  const { path } = entry, isFork = entry.event === "fork";
  const agent = agentNamed(isFork ? entry.fork_agent ?? entry.agent : entry.agent);
  return agent && { agent, path, id: isFork ? entry.fork_id : entry.session_id };
}

/** The session that was forked, if that is what the entry records. */
export function loggedSource(entry: EditLogEntry): Holder | undefined {
  const agent = agentNamed(entry.agent);
  return agent && entry.event === "fork" ? { agent, path: entry.source_path, id: entry.session_id } : undefined;
}
