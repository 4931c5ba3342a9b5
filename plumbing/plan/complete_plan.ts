import { writeLogs } from "../log/write_logs.ts";
import type { Agent } from "../model/agent.ts";
import type { Edit } from "../model/edit.ts";
import { FOLDED_OPENING, MISSING_OPENING, wrapNote } from "../model/note.ts";
import type { PlacedAddition } from "../model/plan.ts";
import type { Session } from "../model/session.ts";
import { placeAdditions } from "./place_additions.ts";
import { type CompletePlan, opensWithLog, withRepairs } from "./relink.ts";

/** What `relink` gives, together with its finished plan, whose logs suit the agent that will resume it. A writer only reads that. */
export function completePlan(session: Session, edits: readonly Edit[], resumer: Agent = session.agent): CompletePlan {
  const complete = withRepairs(session, edits), { plan } = complete;
  for (const change of plan.changes.values()) {
    if (change.fixes.includes("assistant-first") && !change.dropped) {
      change.before = [{ kind: "note", text: MISSING_OPENING }];
    }
  }
  const logs = writeLogs(session, plan, edits, resumer);
  const opening: PlacedAddition[] = logs.length && opensWithLog(session, plan, edits)
    ? [{ after: logs[0].after, addition: { kind: "note", text: FOLDED_OPENING } }]
    : [];
  placeAdditions(session, plan, [...opening, ...logs, ...requestedNotes(session, edits)]);
  return complete;
}

function requestedNotes({ messages }: Session, edits: readonly Edit[]): PlacedAddition[] {
  return edits.filter((edit) => edit.op === "note")
    .map(({ index, text }) => ({ after: messages[index], addition: { kind: "note", text: wrapNote(text) } }));
}
