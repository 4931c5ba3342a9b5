import { contextTokens } from "../model/context_tokens.ts";
import type { Session } from "../model/session.ts";
import { BudgetError } from "../pick/stale/budget_error.ts";
import type { Draft } from "./draft.ts";

/** Close enough under the budget to stop trying. */
const TOLERANCE = 0.03;
const ATTEMPTS = 5;

/**
 * The fullest draft within `budget`. `draftWithin` takes a budget for a trim of the source, which differs: that has the
 * first agent's instructions, and another model counts its tokens.
 */
export function fitDraft(
  source: Session,
  budget: number,
  draftWithin: (sourceBudget: number) => Draft,
): Draft {
  const floor = floorOf(draftWithin);
  let best: Draft | undefined, asked = Math.max(floor, budget), previous: number | undefined;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const draft = draftWithin(asked), tokens = tokensOf(draft), spare = budget - tokens;
    if (spare >= 0) {
      if (!best || tokens > tokensOf(best)) best = draft;
      const hasStoppedGrowing = tokens === previous;
      if (spare <= budget * TOLERANCE || hasStoppedGrowing) break;
    } else if (asked === floor) break;
    const sourceTokensPerToken = source.rates.factor / draft.session.rates.factor;
    asked = Math.max(floor, Math.round(asked + (spare - budget * TOLERANCE / 2) * sourceTokensPerToken));
    previous = tokens;
  }
  best ??= draftWithin(floor);
  if (tokensOf(best) > budget) throw new BudgetError(budget, tokensOf(best));
  return best;
}

function tokensOf({ session }: Draft): number {
  return contextTokens(session, session.thread);
}

/** The least budget that a trim of the source can meet. */
function floorOf(draftWithin: (sourceBudget: number) => Draft): number {
  try {
    draftWithin(0);
    return 0;
  } catch (error) {
    if (error instanceof BudgetError) return error.floor;
    throw error;
  }
}
