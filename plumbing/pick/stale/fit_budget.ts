import { PareError } from "../../errors.ts";
import { blockText, threadPlaces } from "../../model/bodies.ts";
import type { Session } from "../../model/session.ts";
import { resultOf, threadSteps } from "../../model/steps.ts";
import { type Cut, cutOf, tokensOf, type Trim } from "./cut.ts";
import { findCuts, foldOf, hasUse, type KeepOptions, UNSEEN_TOKENS } from "./find_cuts.ts";
import { logOf } from "../../log/find_logs.ts";

/** What a trim must keep is larger than the budget. */
export class BudgetError extends PareError {
  readonly floor: number;

  constructor(budget: number, floor: number) {
    super(
      "over-budget",
      `a budget of ${budget} tokens is below this session's floor of ${floor}: its prompts, instructions and latest step`,
      "Raise the budget, or remove whole turns first: `pare heatmap` shows the heavy ones.",
    );
    this.floor = floor;
  }
}

/** The context tokens that a trim really leaves. */
type Measure = (trim: Trim) => number;

/** One way to make room: trims that keep more as `amount` goes from 0 to `most`. */
interface Scale {
  readonly most: number;
  readonly at: (amount: number) => Trim;
}

/** Close enough under the budget to stop trying. */
const TOLERANCE = 0.01;
const ATTEMPTS = 10;
/** With room to spare, logs get this many times their usual detail before whole steps come back. */
const MORE_DETAIL = 3;
/** What stays of an answer that is folded, in characters. */
const OPENING = 160;
/** A shorter answer costs less than the log that would stand for it. */
const LEAST_ANSWER_TOKENS = 100;
const LEAST_LATEST_TOKENS = 100;

/** The trim that keeps the most within `budget`. `usual` is what a trim does without one. */
export function fitBudget(
  session: Session,
  options: KeepOptions,
  usual: Trim & { readonly detail: number },
  budget: number,
  measure: Measure,
): Trim {
  const usualTokens = measure(usual);
  if (usualTokens <= budget) {
    const detailed = { ...usual, detail: usual.detail * MORE_DETAIL }, detailedTokens = measure(detailed);
    const [base, tokens] = detailedTokens <= (usualTokens + budget) / 2
      ? [detailed, detailedTokens]
      : [usual, usualTokens];
    return largestFitting(givingBack(session, base), tokens, budget, measure);
  }
  return fitBelow(session, options, usual.detail, budget, measure, { floor: usualTokens });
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
  for (const scale of givingWay(session, options, detail)) {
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
  if (least >= budget * (1 - tolerance)) return at(0);
  let low = { amount: 0, tokens: least }, high = { amount: most, tokens: measure(at(most)) };
  if (high.tokens <= budget) return at(most);
  for (let attempt = 0; attempt < ATTEMPTS && high.amount - low.amount > 1; attempt++) {
    if (low.tokens >= budget * (1 - tolerance)) break;
    // Interpolation is quick where tokens grow evenly, and halving is sure where they do not.
    const share = attempt % 3 === 2 ? 0.5 : (budget * (1 - tolerance / 2) - low.tokens) / (high.tokens - low.tokens);
    const amount = Math.min(high.amount - 1, low.amount + Math.max(1, Math.round((high.amount - low.amount) * share)));
    const tried = { amount, tokens: measure(at(amount)) };
    if (tried.tokens <= budget) low = tried;
    else high = tried;
  }
  return at(low.amount);
}

/** What gives way below the usual trim, in order. Each scale starts from the lowest trim of the one before. */
function* givingWay(session: Session, options: KeepOptions, detail: number): Generator<Scale> {
  const cuts = findCuts(session, options, UNSEEN_TOKENS);
  yield givingBack(session, { cuts, detail });
  // With none at all, a log would name every step again.
  const leastDetail = Math.min(1, detail);
  yield { most: detail - leastDetail, at: (more) => ({ cuts, detail: leastDetail + more }) };
  const steps = threadSteps(session).reduce((sum, step) => sum + (logOf(session, step)?.steps ?? 1), 0);
  yield { most: steps + 1, at: (horizon) => ({ cuts, detail: leastDetail, horizon }) };
  const bare = { detail: 0, horizon: 0 };
  const openings = answerCuts(session, OPENING), unlisted = answerCuts(session, 0);
  const lengths = openings.map(({ place }) => blockText(session, place).length);
  yield {
    most: lengths.reduce((sum, length) => sum + length, 0),
    at: (characters) => ({ ...bare, cuts: [...cuts, ...lengthened(openings, lengths, characters)] }),
  };
  yield {
    most: openings.length + 1,
    at: (kept) => {
      const gone = allButLast(unlisted, kept);
      return {
        ...bare,
        keep: kept > openings.length ? undefined : 0,
        cuts: [...cuts, ...gone, ...openings.slice(gone.length)],
      };
    },
  };
  const skills = skillCuts(session, options, cuts), least = { ...bare, keep: 0 };
  yield {
    most: skills.length,
    at: (kept) => ({ ...least, cuts: [...cuts, ...unlisted, ...allButLast(skills, kept)] }),
  };
  yield {
    most: UNSEEN_TOKENS - LEAST_LATEST_TOKENS,
    at: (more) => ({
      ...least,
      cuts: [...findCuts(session, options, LEAST_LATEST_TOKENS + more), ...unlisted, ...skills],
    }),
  };
}

/** Gives `characters` back to folded answers of these lengths, the latest first. One that gets all is not folded. */
function lengthened(folds: readonly Cut[], lengths: readonly number[], characters: number): Cut[] {
  let count = folds.length;
  while (count > 0 && lengths[count - 1] <= characters) characters -= lengths[--count];
  if (!count) return [];
  const keep = Math.max(OPENING, characters);
  return [...folds.slice(0, count - 1), { ...folds[count - 1], operation: { op: "fold", keep } }];
}

function allButLast(cuts: readonly Cut[], count: number): Cut[] {
  return cuts.slice(0, Math.max(0, cuts.length - count));
}

/** Folds of the answers that close a piece of work, all but the latest. */
function answerCuts(session: Session, keep: number): Cut[] {
  const spoken = threadPlaces(session).filter(({ block }) => block.kind !== "thinking");
  const latest = spoken.findLast(({ block }) => block.kind === "answer");
  return spoken.filter((place, at) => {
    const { message, block } = place;
    if (block.kind !== "answer" || place === latest || message.fixed || spoken[at + 1]?.block.kind === "call") {
      return false;
    }
    const followsLog = spoken[at - 1]?.block.kind === "result";
    return block.textTokens > LEAST_ANSWER_TOKENS + (followsLog ? -OPENING / 4 : session.rates.perStep);
  }).map((place) => cutOf(place, { op: "fold", keep }, "old-answer"));
}

/** Cuts of the skills and tools that the model can load again. */
function skillCuts(session: Session, { keep = 1, keepTools = [] }: KeepOptions, made: readonly Cut[]): Cut[] {
  const cut = new Set(made.map(({ place }) => place.block)),
    tools = new Set(keepTools.map((tool) => tool.toLowerCase()));
  const texts = threadPlaces(session).filter(({ block }) => block.use === "skill" && !block.stubbed && !cut.has(block));
  const steps = threadSteps(session),
    loads = steps.slice(0, Math.max(0, steps.length - keep)).filter((step) =>
      step.call && hasUse(step, "load") && !hasUse(step, "reply") &&
      !tools.has(step.call.block.tool?.toLowerCase() ?? "")
    );
  return [
    ...texts.map((place) => cutOf(place, { op: "stub", keep: OPENING }, "skill")),
    ...loads.map((step): Cut => ({ ...foldOf(step), reason: "skill" })),
  ].sort((a, b) => a.place.message.index - b.place.message.index);
}

/** Undoes cuts for `room` tokens: the latest first, and last of all those of thinking and other text of no use. */
function givingBack(session: Session, trim: Trim): Scale {
  const isWorthless = ({ operation }: Cut): boolean => operation.op === "drop";
  // Thinking is valid only up to the first change, so that is given back from the start.
  const order = [...trim.cuts.filter((cut) => !isWorthless(cut)).reverse(), ...trim.cuts.filter(isWorthless)];
  const costs = order.map(({ places }) => tokensOf(session, places));
  const at = (room: number): Trim => {
    let undone = 0;
    while (undone < order.length && costs[undone] <= room && room > 0) room -= costs[undone++];
    const partial = undone < order.length ? partly(session, order[undone], room) : undefined;
    return { ...trim, cuts: partial ? [partial, ...order.slice(undone + 1)] : order.slice(undone) };
  };
  return { most: costs.reduce((sum, cost) => sum + cost, 1), at };
}

/** A cut that keeps about `room` tokens more than `cut` does, as the opening of a result. */
function partly(session: Session, { operation, reason, places }: Cut, room: number): Cut | undefined {
  const place = resultOf({ outputs: [...places] }) ?? places[0];
  if (operation.op === "drop" || reason === "old-log" || !["result", "injected"].includes(place.block.kind)) return;
  const size = tokensOf(session, [place]), spare = room - (tokensOf(session, places) - size);
  const keep = Math.floor(blockText(session, place).length * spare / size);
  // An excerpt may be far shorter than it is allowed to be.
  const least = operation.op === "stub" && !operation.excerpt ? operation.keep ?? 0 : OPENING;
  return keep > least ? cutOf(place, { op: "stub", keep }, reason) : undefined;
}
