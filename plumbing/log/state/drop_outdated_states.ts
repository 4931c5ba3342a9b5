import { blockText, placesOfEdit } from "../../model/bodies.ts";
import type { Edit } from "../../model/edit.ts";
import { wrapNote } from "../../model/note.ts";
import { isChanged, type Plan } from "../../model/plan.ts";
import type { Session } from "../../model/session.ts";
import { isStepBlock, resultOf, threadSteps } from "../../model/steps.ts";
import { isLog } from "../find_logs.ts";
import { splitAtState } from "./state.ts";

/** Takes the state out of a log that stays, if work before it is dropped: the state may tell of that work, or quote it. */
export function dropOutdatedStates(session: Session, plan: Plan, edits: readonly Edit[]): void {
  if (!session.thread.some(({ blocks }) => blocks.some(({ use }) => use === "log"))) return;
  const dropsWork = (edit: Edit): boolean =>
    edit.op === "drop" && placesOfEdit(session, edit).some(({ block }) => isStepBlock(block) || block.use === "report");
  const first = edits.reduce((first, edit) => dropsWork(edit) ? Math.min(first, edit.index) : first, Infinity);
  if (first === Infinity) return;
  for (const step of threadSteps(session).filter(isLog)) {
    const result = resultOf(step)!, { message, at } = result;
    if (message.index < first || isChanged(plan, message, at)) continue;
    const log = splitAtState(blockText(session, result))?.log;
    if (log) plan.changes.setBlock(message, at, wrapNote(log.join("\n")));
  }
}
