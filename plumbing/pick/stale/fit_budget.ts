import type { Session } from "../../model/session.ts";
import { BudgetError } from "./budget_error.ts";
import type { Trim } from "./cut.ts";
import type { KeepOptions } from "./find_cuts.ts";
import { type Scale, scalesBelow, undoingScale } from "./scales.ts";

/** The context tokens that a trim really leaves. */
type Measure = (trim: Trim) => number;

/** Close enough under the budget to stop trying. */
const TOLERANCE = 0.01;
const ATTEMPTS = 10;
/** With room to spare, logs get this many times their usual detail before whole steps come back. */
const MORE_DETAIL = 3;

/** The trim that keeps the most within `budget`. `usual` is what a trim does without one. */
export function fitBudget(
  session: Session,
  options: KeepOptions,
  usual: Trim & { readonly detail: number },
  budget: number,
  measure: Measure,
): Trim {
  const usualTokens = measure(usual);
  if (usualTokens > budget) return fitBelow(session, options, usual.detail, budget, measure, { floor: usualTokens });
  const detailed = { ...usual, detail: usual.detail * MORE_DETAIL }, detailedTokens = measure(detailed);
  // Fuller logs may take half of the room that is left. Whole steps get the rest.
  if (detailedTokens <= (usualTokens + budget) / 2) {
    return largestFitting(undoingScale(session, detailed), detailedTokens, budget, measure);
  }
  return largestFitting(undoingScale(session, usual), usualTokens, budget, measure);
}

/**
 * The same for a budget that the usual trim exceeds. The search stops within `tolerance` of the budget, and `floor` is
 * the size of the smallest trim that is known already.
 */
export function fitBelow(
  session: Session,
  options: KeepOptions,
  detail: number,
  budget: number,
  measure: Measure,
  { tolerance = TOLERANCE, floor = Infinity }: { tolerance?: number; floor?: number },
): Trim {
  for (const scale of scalesBelow(session, options, detail)) {
    const tokens = measure(scale.at(0));
    if (tokens <= budget) return largestFitting(scale, tokens, budget, measure, tolerance);
    floor = Math.min(floor, tokens);
  }
  throw new BudgetError(budget, floor);
}

/** Searches a scale whose lowest trim leaves `least` tokens, and fits. */
function largestFitting(
  { most, at }: Scale,
  least: number,
  budget: number,
  measure: Measure,
  tolerance = TOLERANCE,
): Trim {
  const enough = budget * (1 - tolerance), aim = budget * (1 - tolerance / 2);
  if (least >= enough) return at(0);
  let low = { amount: 0, tokens: least }, high = { amount: most, tokens: measure(at(most)) };
  if (high.tokens <= budget) return at(most);
  for (let attempt = 0; attempt < ATTEMPTS && high.amount - low.amount > 1; attempt++) {
    if (low.tokens >= enough) break;
    // Interpolation is quick where tokens grow evenly, and halving is sure where they do not.
    const share = attempt % 3 === 2 ? 0.5 : (aim - low.tokens) / (high.tokens - low.tokens);
    const stride = Math.max(1, Math.round((high.amount - low.amount) * share));
    const amount = Math.min(high.amount - 1, low.amount + stride);
    const tried = { amount, tokens: measure(at(amount)) };
    if (tried.tokens <= budget) low = tried;
    else high = tried;
  }
  return at(low.amount);
}
