import type { SessionFile } from "../model/session.ts";
import { readSession } from "../read/read_session.ts";
import { catHistory, compactorOf, type HistoryOptions, type HistoryRecord } from "./cat_history.ts";

const POLL_MS = 10;
const LONGEST_WAIT_MS = 1000;

/**
 * `catHistory` of a session that its client is still writing. It waits a moment for the lines that the client says it
 * holds, and starts again if more arrive meanwhile.
 */
export async function liveHistory(file: SessionFile, options: HistoryOptions): Promise<HistoryRecord> {
  const compactor = compactorOf(file), deadline = performance.now() + LONGEST_WAIT_MS;
  const hasTime = (): boolean => performance.now() < deadline;
  while (true) {
    const session = await readSession(file, { liveOnly: true });
    const hasGrown = (): boolean => Deno.statSync(file.path).size > session.source.size;
    if (compactor.lags?.(session, options.held ?? {})) {
      while (!hasGrown() && hasTime()) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      if (hasGrown() && hasTime()) continue;
    }
    const lines = compactor.rewoundTo?.(session, options.held ?? {});
    const standing = lines === undefined ? session : await readSession(file, { liveOnly: true, lines });
    const record = catHistory(standing, options);
    if (!hasGrown() || !hasTime()) return record;
  }
}
