import { placesOf } from "../../model/bodies.ts";
import type { Edit } from "../../model/edit.ts";
import type { Selection } from "../../model/selection.ts";
import type { Session } from "../../model/session.ts";
import { placesOfStep, stepAt } from "../../model/steps.ts";
import { pairClosure } from "../../plan/pair_closure.ts";
import type { Cut } from "./find_cuts.ts";
import { indexNote } from "./pick_stale.ts";

/**
 * A trim's selection that someone has changed, with its name index written afresh: the old one may list names from text
 * that is now dropped for good. An unchanged trim gets the same index again, and a selection without one gets none.
 */
export function renewIndex(session: Session, selection: readonly Selection[]): readonly Selection[] {
  const others = selection.filter((record) => typeof record === "number" || record.reason !== "name-index");
  if (others.length === selection.length) return selection;
  return [...others, ...indexNote(session, pairClosure(session, others).flatMap((edit) => cutsOf(session, edit)))];
}

function cutsOf(session: Session, edit: Edit): Cut[] {
  const message = session.messages[edit.index], reason = edit.reason as Cut["reason"];
  return placesOf([message]).filter(({ at }) => at === (edit.block ?? at)).flatMap((place): Cut[] => {
    const step = stepAt(session, message, place.at), { kind } = place.block;
    if (edit.op === "fold" && step && kind === "call") {
      return [{ operation: edit, reason, place, places: placesOfStep(step), step }];
    }
    const places = edit.op === "stub" && step && kind === "result" ? step.outputs : [place];
    return edit.op === "stub" || edit.op === "drop" ? [{ operation: edit, reason, place, places }] : [];
  });
}
