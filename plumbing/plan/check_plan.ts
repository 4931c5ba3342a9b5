import { PareError } from "../errors.ts";
import type { Edit } from "../model/edit.ts";
import { missingStage } from "../model/selection.ts";
import type { Session } from "../model/session.ts";
import { completePlan } from "./complete_plan.ts";
import { pairClosure } from "./pair_closure.ts";
import type { CompletePlan } from "./relink.ts";

export function emptyPlan(): PareError {
  return new PareError("empty-plan", "the plan is empty: nothing was selected");
}

/** The plan of `edits`, once running the earlier stages again has shown that they would add nothing. */
export function checkPlan(session: Session, edits: readonly Edit[]): CompletePlan {
  if (!edits.length) throw emptyPlan();
  const key = ({ op, index, block }: Edit): string => op === "flatten" ? op : `${op} ${index} ${block}`;
  const given = new Set(edits.map(key));
  const onFixed = ({ index }: { index: number }): never => {
    throw missingStage("pair-closure", `@${index} cannot be dropped`);
  };
  const isGiven = (edit: Edit): boolean =>
    given.has(key(edit)) || (edit.added_by === "pair-closure" && coveredByBlocks(session, given, edit));
  const lacking = pairClosure(session, edits, { scope: "pair", onFixed }).find((edit) => !isGiven(edit));
  if (lacking) {
    throw missingStage(
      "pair-closure",
      lacking.op === "flatten" ? "folds need a flat fork" : `it needs a ${lacking.op} at @${lacking.index}`,
    );
  }
  const complete = completePlan(session, edits), repair = complete.edits.at(edits.length);
  if (repair) throw missingStage("relink", `it needs a ${repair.op} at @${repair.index}`);
  return complete;
}

/** Dropping each block of a message is as good as dropping the message. */
function coveredByBlocks({ messages }: Session, given: ReadonlySet<string>, { op, index, block }: Edit): boolean {
  return block === undefined && messages[index].blocks.every((_, at) => given.has(`${op} ${index} ${at}`));
}
