import { blockText, threadPlaces } from "../model/bodies.ts";
import { blockTokens, type Breakdown, breakdownOf } from "../model/context_tokens.ts";
import type { Session } from "../model/session.ts";
import { placesOfStep, threadSteps } from "../model/steps.ts";
import { isLog, logOf } from "./find_logs.ts";
import { isList, readList } from "./read_list.ts";

/** What earlier trims have left in a session's context. */
export interface LogTotals {
  /** The steps that its logs stand for. */
  readonly steps: number;
  /** The logs' part of the context. A log is a call and a result, and a list of pare 0.1 is injected text. */
  readonly tokens: Breakdown;
}

export function logTotals(session: Session): LogTotals {
  const tokens = breakdownOf(session, []);
  let steps = 0;
  for (const step of threadSteps(session).filter(isLog)) {
    steps += logOf(session, step)!.steps;
    for (const { block } of placesOfStep(step)) tokens[block.kind] += blockTokens(session, block);
  }
  for (const place of threadPlaces(session)) {
    if (place.block.use !== "note" || !isList(blockText(session, place))) continue;
    steps += readList(blockText(session, place)).length;
    tokens.injected += blockTokens(session, place.block);
  }
  return { steps, tokens };
}
