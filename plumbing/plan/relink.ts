import { placesOf, threadPlaces } from "../model/bodies.ts";
import { DROP, type Edit, editOf } from "../model/edit.ts";
import type { FaultCode } from "../model/fault.ts";
import { isChanged, isDropped, isRemoved, type Plan } from "../model/plan.ts";
import { type Place, type Session, UNREADABLE } from "../model/session.ts";
import { addEdits, makePlan } from "./make_plan.ts";

/**
 * The same edits, followed by the repairs that the agent needs in order to resume the result.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { pairClosure, readSession } from "../../mod.ts";
 *
 * const session = await readSession("testdata/sample.jsonl");
 * const edits = relink(session, pairClosure(session, [0]));
 * assert(edits.some((edit) => edit.op === "relink" && edit.to === null));
 * ```
 */
export function relink(session: Session, edits: readonly Edit[]): Edit[] {
  return edits.length ? [...completePlan(session, edits).edits] : [];
}

/** Complete edits, with their plan. */
export interface CompletePlan {
  readonly edits: readonly Edit[];
  /** Those of the edits that are repairs. */
  readonly added: readonly Edit[];
  readonly plan: Plan;
}

/** What `relink` gives, together with the plan that it made on the way. */
export function completePlan(session: Session, edits: readonly Edit[]): CompletePlan {
  const { agent } = session, plan = makePlan(session, edits);
  const stages = [
    () => unreadable(session, plan),
    () => staleThinking(session, plan, edits),
    () => agent.repairs(session, plan),
    () => agent.relinks(session, plan),
  ];
  const added = stages.flatMap((stage) => {
    const repairs = stage();
    addEdits(session, plan, repairs);
    return repairs;
  });
  return { edits: edits.concat(added), added, plan };
}

function unreadable(session: Session, plan: Plan): Edit[] {
  return plan.sequence.filter((message) => message.type === UNREADABLE && !isDropped(plan, message))
    .map((message) => editOf(session, message, DROP, "unreadable"));
}

/** Mends that leave alone what was sent before. */
const KEEPS_HISTORY = new Set<FaultCode>(["stale-usage", "leaf-behind"]);

/** The blocks past the end of the thread, if a mend brings them back. */
function regained({ messages, thread }: Session, edits: readonly Edit[]): Place[] {
  if (!edits.some((edit) => edit.op === "mend" && edit.fix === "leaf-behind")) return [];
  const end = thread.reduce((last, { index }) => Math.max(last, index), -1);
  return placesOf(messages.slice(end + 1));
}

/** Thinking goes when what it led to goes. Where it is bound to what came before, it also goes after any change. */
function staleThinking(session: Session, plan: Plan, edits: readonly Edit[]): Edit[] {
  const places = threadPlaces(session).concat(regained(session, edits)), stale = new Set<Place>();
  if (places.every(({ message, at, block }) => block.kind !== "thinking" || isRemoved(plan, message, at))) return [];
  for (let position = places.length - 1, next: Place | undefined; position >= 0; position--) {
    const place = places[position];
    if (place.block.kind !== "thinking") next = place;
    else if (next?.message.role === "assistant" && isRemoved(plan, next.message, next.at)) stale.add(place);
  }
  const noted = new Set(edits.filter(({ op }) => op === "note").map(({ index }) => index));
  // The thread is not in file order where a compaction carried lines over.
  const afterNote = new Set(
    noted.size ? session.thread.slice(session.thread.findIndex(({ index }) => noted.has(index)) + 1 || Infinity) : [],
  );
  // A mend may bring history back anywhere before its own line.
  let changed = edits.some((edit) => edit.op === "mend" && !KEEPS_HISTORY.has(edit.fix) && edit.block === undefined);
  for (const place of places) {
    const { message, at, block } = place;
    changed ||= afterNote.has(message) || (!message.live && plan.flat);
    if (changed && block.use === "bound") stale.add(place);
    changed ||= (block.kind === "thinking" && stale.has(place)) || isChanged(plan, message, at) ||
      Boolean(plan.changes.get(message.index)?.fixes.length);
  }
  return [...stale].filter(({ message, at }) => !isRemoved(plan, message, at)).sort((a, b) =>
    a.message.index - b.message.index || a.at - b.at
  )
    .map(({ message, at }) => editOf(session, message, DROP, "stale-thinking", at));
}
