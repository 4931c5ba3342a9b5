import { isLog } from "../../log/find_logs.ts";
import { blockTokens } from "../../model/context_tokens.ts";
import type { LogSize, Operation } from "../../model/edit.ts";
import { PlaceMap } from "../../model/place_map.ts";
import type { Place, Session } from "../../model/session.ts";

/** One thing that a trim can do. */
export interface Cut {
  readonly operation: Operation;
  /** For people. Nothing is decided by it. */
  readonly reason:
    | "old-step"
    | "old-log"
    | "narration"
    | "old-answer"
    | "old-prompt"
    | "old-report"
    | "old-image"
    | "old-output"
    | "long-result"
    | "repeated"
    | "skill"
    | "snapshot"
    | "superseded"
    | "listing"
    | "thinking";
  /** The block that the edit names. */
  readonly place: Place;
  /** The blocks that it changes. */
  readonly places: readonly Place[];
}

/** Cuts, with how much the logs say of what they fold. */
export interface Trim extends Pick<LogSize, "horizon"> {
  readonly cuts: readonly Cut[];
  readonly detail: number;
}

export const FOLD: Operation = { op: "fold" };

export function cutOf(place: Place, operation: Operation, reason: Cut["reason"]): Cut {
  return { operation, reason, place, places: [place] };
}

export function isFold({ operation }: Cut): boolean {
  return operation.op === "fold";
}

/** Whether it writes a log again. */
export function foldsLog(cut: Cut): boolean {
  return isFold(cut) && isLog({ call: cut.place, outputs: cut.places.slice(1) });
}

/** Whether it turns a list of pare 0.1 into a log. */
export function foldsList(cut: Cut): boolean {
  return isFold(cut) && cut.place.block.use === "note";
}

/** Each cut, by the block that its edit names. */
export function byPlace(session: Session, cuts: readonly Cut[]): PlaceMap<Cut> {
  const found = new PlaceMap<Cut>(session);
  for (const cut of cuts) found.set(cut.place, cut);
  return found;
}

export function inFileOrder(cuts: readonly Cut[]): Cut[] {
  return cuts.toSorted((a, b) => a.place.message.index - b.place.message.index || a.place.at - b.place.at);
}

export function tokensOf(session: Session, places: readonly Place[]): number {
  return places.reduce((sum, { block }) => sum + blockTokens(session, block), 0);
}
