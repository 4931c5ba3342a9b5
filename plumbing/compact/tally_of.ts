import { isLog } from "../log/find_logs.ts";
import { threadPlaces } from "../model/bodies.ts";
import { isRemoved, type Plan } from "../model/plan.ts";
import type { Place, Session } from "../model/session.ts";
import { threadSteps } from "../model/steps.ts";

/** How much of a conversation there is. An answer is the assistant's last word before the next prompt. */
export type Tally = {
  prompts: number;
  answers: number;
  steps: number;
};

/** What a plan keeps of the thread, and what it folds. Logs are not counted. */
export function tallyOf(session: Session, plan: Plan): { kept: Tally; folded: Tally } {
  const kept = { prompts: 0, answers: 0, steps: 0 }, folded = { ...kept };
  const tallyFor = ({ message, at }: Place): Tally => isRemoved(plan, message, at) ? folded : kept;
  const said = threadPlaces(session).filter(({ block: { kind } }) =>
    kind === "prompt" || kind === "answer" || kind === "call"
  );
  for (const [at, place] of said.entries()) {
    const { kind } = place.block, following = said[at + 1]?.block.kind ?? "prompt";
    if (kind === "prompt") tallyFor(place).prompts++;
    else if (kind === "answer" && following === "prompt") tallyFor(place).answers++;
  }
  for (const step of threadSteps(session)) if (step.call && !isLog(step)) tallyFor(step.call).steps++;
  return { kept, folded };
}
