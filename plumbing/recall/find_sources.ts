import { AGENTS } from "../agents/mod.ts";
import { type FindOptions, locateSessions } from "../find/find_session.ts";
import { tagOf } from "../model/reference.ts";
import type { SessionFile } from "../model/session.ts";
import { readLog } from "../storage/edit_log.ts";
import { exists } from "../storage/paths.ts";
import { listSnapshots, openSnapshot, type Snapshot } from "../storage/snapshots.ts";

/**
 * The sessions that a reference with this tag may point into, the likeliest first: those in the agents' folders, those
 * elsewhere that were forked, their states before each edit in place (the latest first), and subagents' sessions.
 */
export async function* findSources(tag: string, options: FindOptions = {}): AsyncGenerator<SessionFile> {
  const seen = new Set<string>();
  const wanted = ({ agent, id, path }: SessionFile): boolean =>
    id !== undefined && tagOf(id) === tag && agent === (options.agent ?? agent) &&
    seen.size < seen.add(`${path}#${id}`).size;
  yield* (await locateSessions(options)).filter(wanted);
  yield* looseSources().filter(wanted).filter(({ path }) => exists(path));
  yield* listSnapshots().flatMap((snapshot) => snapshotSession(snapshot) ?? []).filter(wanted);
  yield* (await locateSessions(options, true)).filter(wanted);
}

function looseSources(): SessionFile[] {
  return readLog().reverse().flatMap((entry) => {
    const agent = AGENTS.find(({ name }) => name === entry.agent);
    return agent && entry.event === "fork" ? [{ agent, path: entry.source_path, id: entry.session_id }] : [];
  });
}

/** A snapshot as a session to read, if it was taken of one. */
export function snapshotSession(snapshot: Snapshot): SessionFile | undefined {
  const agent = AGENTS.find(({ name }) => name === snapshot.agent), id = snapshot.session_id;
  if (!agent || id === undefined) return undefined;
  return { agent, id, path: snapshot.snapshot_path, open: () => openSnapshot(snapshot) };
}
