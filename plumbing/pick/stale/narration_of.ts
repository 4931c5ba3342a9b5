import { canNarrate } from "../../log/entries_of.ts";
import { threadPlaces } from "../../model/bodies.ts";
import type { Session } from "../../model/session.ts";
import { type Cut, cutOf, FOLD, foldsLog, isFold } from "./cut.ts";

/** The folds of what the assistant said on its way to a call that `cuts` fold. A closing answer leads to none. */
export function narrationOf(session: Session, cuts: readonly Cut[]): Cut[] {
  // What stands before an older log was a closing answer, although the word from the background that followed is gone.
  const folded = new Set(cuts.filter((cut) => isFold(cut) && !foldsLog(cut)).map(({ place }) => place.block));
  const narration: Cut[] = [];
  let leadsToFold = false, turn: number | null = null;
  for (const place of threadPlaces(session).toReversed()) {
    const { message, block } = place;
    if (block.kind === "call" || block.use === "note") {
      leadsToFold = folded.has(block);
      turn = message.turn;
    } else if (block.kind === "prompt" || (block.kind === "injected" && block.use !== "reminder")) leadsToFold = false;
    else if (block.kind === "answer" && leadsToFold && !folded.has(block)) {
      leadsToFold = message.turn === turn && !message.fixed && canNarrate(session, place);
      if (leadsToFold) narration.push(cutOf(place, FOLD, "narration"));
    }
  }
  return narration;
}
