import { keepCompacted } from "../archive/archivist.ts";
import type { Json } from "../jsonl/json.ts";
import type { Session, SessionFile } from "../model/session.ts";
import { openSession, readSession } from "../read/read_session.ts";
import { catHistory, compactorOf, type HistoryOptions, type HistoryRecord } from "./cat_history.ts";

const POLL_MS = 10;
const LONGEST_WAIT_MS = 1000;

/**
 * `catHistory` of a session that its client is still writing. It waits a moment for the lines that the client says it
 * holds, and starts again if more arrive meanwhile. `isApplied` says that the client will take the history, so that
 * what its references name is recorded.
 */
export async function liveHistory(
  file: SessionFile,
  options: HistoryOptions,
  isApplied = false,
): Promise<HistoryRecord> {
  const { held = {} } = options, compactor = compactorOf(file), deadline = performance.now() + LONGEST_WAIT_MS;
  const hasTime = (): boolean => performance.now() < deadline;
  while (true) {
    const session = await readLive(file, held);
    const hasGrown = (): boolean => Deno.statSync(file.path).size > session.source.size;
    if (compactor.lags?.(session, held)) {
      while (!hasGrown() && hasTime()) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      if (hasGrown() && hasTime()) continue;
    }
    const lines = compactor.rewoundTo?.(session, held);
    const standing = lines === undefined ? session : await readLive(file, held, lines);
    const record = catHistory(standing, options);
    if (hasGrown() && hasTime()) continue;
    if (isApplied) await keepCompacted(standing, JSON.stringify(record.history));
    return record;
  }
}

/** The session, with as little as possible parsed of what earlier compactions have taken out. */
async function readLive(file: SessionFile, held: Json, lines?: number): Promise<Session> {
  const { recent } = compactorOf(file), start = recent?.start(await openSession(file));
  if (recent && start) {
    const session = await readSession(file, { lines, only: (index, offset) => index === 0 || offset >= start });
    if (recent.suffices(session, held)) return session;
  }
  return readSession(file, { liveOnly: true, lines });
}
