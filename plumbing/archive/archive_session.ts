import { statFile } from "../jsonl/byte_source.ts";
import type { Session } from "../model/session.ts";
import { archiveSource } from "../storage/archive.ts";
import type { Needs } from "../storage/needs.ts";
import { modeOf } from "../storage/paths.ts";
import type { Snapshot } from "../storage/snapshots.ts";

/** Keeps a session as it was read, with the files that hold more of its steps. The state folder must be locked. */
export function archiveSession(session: Session, needs: Needs, ranges: readonly string[] = []): Snapshot {
  const { agent, path, id, source } = session;
  const subject = { path, mode: modeOf(source.info ?? statFile(path)), agent: agent.name, session_id: id };
  const sides = agent.store.stepFiles?.(session).map(({ path }) => path) ?? [];
  return archiveSource(source, { ...subject, needs, ranges }, sides);
}
