import { placesOf } from "../model/bodies.ts";
import type { Message, Session } from "../model/session.ts";
import { stepAt } from "../model/steps.ts";

/** A selected message that holds a result, and the unselected one that holds its call. */
export interface MissingCall {
  readonly result: Message;
  readonly call: Message;
}

/** Where a selection has a result without its call. `cut` stops at these. */
export function missingCalls(session: Session, selected: readonly Message[]): MissingCall[] {
  const chosen = new Set(selected);
  return placesOf(selected).flatMap(({ message, at, block }) => {
    const call = block.kind === "result" ? stepAt(session, message, at)?.call?.message : undefined;
    return call && !chosen.has(call) ? [{ result: message, call }] : [];
  });
}
