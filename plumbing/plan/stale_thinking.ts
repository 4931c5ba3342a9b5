import { placesOf, threadPlaces } from "../model/bodies.ts";
import { DROP, type Edit, editOf } from "../model/edit.ts";
import type { FaultCode } from "../model/fault.ts";
import { isChanged, isRemoved, type Plan } from "../model/plan.ts";
import type { Message, Place, Session } from "../model/session.ts";
import { positionInThread } from "./place_additions.ts";

/** Mends that leave alone what was sent before. */
const KEEPS_HISTORY = new Set<FaultCode>(["stale-usage", "leaf-behind", "refused"]);

/** Thinking goes when what it led to goes. Where it is bound to what came before, it also goes after any change. */
export function staleThinking(session: Session, plan: Plan, edits: readonly Edit[]): Edit[] {
  const places = threadPlaces(session).concat(regained(session, edits));
  const isKeptThinking = ({ message, at, block }: Place): boolean =>
    block.kind === "thinking" && !isRemoved(plan, message, at);
  if (!places.some(isKeptThinking)) return [];
  const stale = leadingNowhere(places, plan);
  for (const place of places.slice(firstChange(session, plan, edits, places, stale))) {
    if (place.block.use === "bound") stale.add(place);
  }
  return [...stale].filter(isKeptThinking)
    .sort((a, b) => a.message.index - b.message.index || a.at - b.at)
    .map(({ message, at }) => editOf(session, message, DROP, "stale-thinking", at));
}

/** The blocks past the end of the thread, if a mend brings them back. */
function regained({ messages, thread }: Session, edits: readonly Edit[]): Place[] {
  if (!edits.some((edit) => edit.op === "mend" && edit.fix === "leaf-behind")) return [];
  const end = thread.reduce((last, { index }) => Math.max(last, index), -1);
  return placesOf(messages.slice(end + 1));
}

/** The thinking whose next answer or call is removed. */
function leadingNowhere(places: readonly Place[], plan: Plan): Set<Place> {
  const found = new Set<Place>();
  let next: Place | undefined;
  for (const place of places.toReversed()) {
    if (place.block.kind !== "thinking") next = place;
    else if (next?.message.role === "assistant" && isRemoved(plan, next.message, next.at)) found.add(place);
  }
  return found;
}

/** The position of the first place that has anything different before it in the fork. */
function firstChange(
  session: Session,
  plan: Plan,
  edits: readonly Edit[],
  places: readonly Place[],
  removedThinking: ReadonlySet<Place>,
): number {
  const rearranged = rearrangedPart(session, plan, edits);
  for (const [position, place] of places.entries()) {
    const { message, at } = place;
    const comesBack = plan.flat && !message.live;
    if (comesBack || rearranged.has(message)) return position;
    const isMended = plan.changes.get(message.index)?.fixes.some((fix) => !KEEPS_HISTORY.has(fix));
    if (isMended || removedThinking.has(place) || isChanged(plan, message, at)) return position + 1;
  }
  return places.length;
}

/**
 * The thread from the first message on that a mend links or brings back, or that a moved result or a note comes before.
 * It is not in file order where a compaction carried messages over.
 */
function rearrangedPart(session: Session, plan: Plan, edits: readonly Edit[]): Set<Message> {
  const { messages, thread } = session, mended = new Set<Message>(), hosts = new Set<Message | undefined>();
  for (const edit of edits) {
    const message = messages[edit.index];
    if (edit.op === "note") hosts.add(positionInThread(session, message));
    if (edit.op === "mend" && edit.block === undefined && !KEEPS_HISTORY.has(edit.fix)) mended.add(message);
  }
  for (const { movedAfter } of plan.changes.values()) if (movedAfter !== undefined) hosts.add(messages[movedAfter]);
  const first = thread.findIndex((message, at) => mended.has(message) || hosts.has(thread[at - 1]));
  return new Set(first < 0 ? [] : thread.slice(first));
}
