import { blockText } from "../../model/bodies.ts";
import type { Edit } from "../../model/edit.ts";
import { wrapNote } from "../../model/note.ts";
import { isChanged, type Plan } from "../../model/plan.ts";
import type { Session } from "../../model/session.ts";
import { isStepBlock, resultOf, threadSteps } from "../../model/steps.ts";
import { isLog } from "../find_logs.ts";
import { splitAtState } from "./state.ts";

/** Takes the state out of a log that stays, if work before it is dropped: the state may tell of that work, or quote it. */
export function dropOutdatedStates(session: Session, plan: Plan, edits: readonly Edit[]): void {
  const dropsWork = ({ op, index, block }: Edit): boolean =>
    op === "drop" &&
    session.messages[index].blocks.some((one, at) =>
      at === (block ?? at) && (isStepBlock(one) || one.use === "report")
    );
  const first = edits.reduce((first, edit) => dropsWork(edit) ? Math.min(first, edit.index) : first, Infinity);
  if (first === Infinity || !session.thread.some(({ blocks }) => blocks.some(({ use }) => use === "log"))) return;
  for (const step of threadSteps(session).filter(isLog)) {
    const result = resultOf(step)!, { message, at } = result;
    if (message.index < first || isChanged(plan, message, at)) continue;
    const log = splitAtState(blockText(session, result))?.log;
    if (log) plan.changes.setBlock(message, at, wrapNote(log.join("\n")));
  }
}
