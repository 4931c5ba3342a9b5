import { keepCompacted } from "../archive/archivist.ts";
import { PareError } from "../errors.ts";
import type { Json } from "../jsonl/json.ts";
import { threadPlaces } from "../model/bodies.ts";
import { contextTokens } from "../model/context_tokens.ts";
import { type Edit, editOf } from "../model/edit.ts";
import type { Session, SessionFile } from "../model/session.ts";
import { readSession } from "../read/read_session.ts";
import { compactorOf, type HistoryRecord } from "./cat_history.ts";
import { remainsOf } from "./remains_of.ts";

/** A history that fills more of the window would be compacted again at once. */
const FULL = 0.75;

/** The history from before a session's last compaction, and then all that the client has gained since. */
export async function undoneHistory(
  file: SessionFile,
  { held = {}, window = Infinity }: { held?: Json; window?: number },
): Promise<Omit<HistoryRecord, "summarised" | "kept" | "folded">> {
  const { undo } = compactorOf(file);
  if (!undo) throw new PareError("no-compaction", `the extension for ${file.agent.label} undoes a compaction itself`);
  const session = await readSession(file), lines = undo.linesBefore(session);
  if (!lines) throw new PareError("no-compaction", "there is no compaction to undo");
  const earlier = await readSession(file, { lines });
  const { history, tokens } = undo.history(remainsOf(earlier, imageStubs(earlier)), session, held);
  await keepCompacted(earlier, JSON.stringify(history));
  return {
    path: session.path,
    session_id: session.id,
    outcome: tokens > window * FULL ? "too-large" : "trimmed",
    context_tokens_before: contextTokens(session, session.thread),
    context_tokens_after: tokens,
    limit: window === Infinity ? null : Math.floor(window * FULL),
    history,
  };
}

/** An extension cannot give an image back to its client, so a reference stands for each. */
function imageStubs(session: Session): Edit[] {
  return threadPlaces(session).filter(({ block }) => block.kind === "image")
    .map(({ message, at }) => editOf(session, message, { op: "stub" }, "old-image", at));
}
