import { isQuotable } from "../../log/print_log.ts";
import { blockText, threadPlaces } from "../../model/bodies.ts";
import type { Session } from "../../model/session.ts";
import { type Cut, cutOf, FOLD, foldsLog, inFileOrder, isFold } from "./cut.ts";

/** A longer text might not fit in a log, at three bytes a character. */
const LONGEST = 3800;

/** The cuts, with folds of what the assistant said on its way to a folded call. A closing answer leads to none. */
export function withNarration(session: Session, cuts: readonly Cut[]): Cut[] {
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
      leadsToFold = message.turn === turn && !message.fixed && blockText(session, place).length <= LONGEST &&
        isQuotable(blockText(session, place));
      if (leadsToFold) narration.push(cutOf(place, FOLD, "narration"));
    }
  }
  return inFileOrder([...cuts, ...narration]);
}
