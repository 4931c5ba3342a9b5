import { PareError } from "../../errors.ts";
import { blockText } from "../../model/bodies.ts";
import type { Session } from "../../model/session.ts";
import { resultOf } from "../../model/steps.ts";
import { type Cut, savingOf, tokensOf } from "./find_cuts.ts";

/** What a trim must keep is larger than the budget. */
export class BudgetError extends PareError {
  readonly floor: number;

  constructor(budget: number, floor: number) {
    super(
      "over-budget",
      `a budget of ${budget} tokens is below this session's floor of ${floor}: its prompts, answers, instructions and notes`,
      "Raise the budget, or remove whole turns first: `pare heatmap` shows the heavy ones.",
    );
    this.floor = floor;
  }
}

/** Close enough under the budget to stop trying. */
const TOLERANCE = 0.01;
const ATTEMPTS = 8;

/**
 * The cuts to make so that as much as possible stays within `budget`. `measure` gives the context tokens that some cuts
 * really leave. The savings are only estimates, so the room is corrected by what each attempt turns out to cost.
 */
export function fitBudget(
  session: Session,
  cuts: readonly Cut[],
  budget: number,
  measure: (cuts: readonly Cut[]) => number,
): readonly Cut[] {
  const floor = measure(cuts);
  if (floor > budget) throw new BudgetError(budget, floor);
  const savings = new Map(cuts.map((cut) => [cut, savingOf(session, cut)]));
  let best = cuts, bestTokens = floor, room = budget - floor, low = 0, high = Infinity;
  for (let attempt = 0; attempt < ATTEMPTS && bestTokens < budget * (1 - TOLERANCE); attempt++) {
    const chosen = cutsLeft(session, savings, room), tokens = measure(chosen);
    if (tokens <= budget && tokens > bestTokens) [best, bestTokens] = [chosen, tokens];
    if (tokens <= budget) low = room;
    else high = room;
    room += budget * (1 - TOLERANCE / 2) - tokens;
    if (room <= low || room >= high) room = (low + high) / 2;
  }
  return best;
}

/** The cuts that remain once `room` tokens have been given back: to the latest first, and to thinking last. */
function cutsLeft(session: Session, savings: ReadonlyMap<Cut, number>, room: number): Cut[] {
  const all = [...savings.keys()],
    left = new Set(all),
    isWorthless = ({ operation }: Cut): boolean => operation.op === "drop";
  const spare = (cut: Cut): boolean =>
    savings.get(cut)! <= room && left.delete(cut) && (room -= savings.get(cut)!, true);
  const valuable = all.filter((cut) => !isWorthless(cut)).reverse();
  valuable.forEach(spare);
  const partial = valuable.flatMap((cut) =>
    left.has(cut) ? [[cut, partly(session, cut, savings.get(cut)!, room)] as const] : []
  ).find(([, to]) => to);
  if (partial) return all.flatMap((cut) => cut === partial[0] ? partial[1]! : left.has(cut) ? cut : []);
  // Thinking is valid only up to the first change, so these are given back from the start.
  all.filter((cut) => left.has(cut)).every((cut) => isWorthless(cut) && spare(cut));
  return [...left];
}

/** A cut that keeps about `room` tokens more than `cut` does, as the opening of a result. */
function partly(session: Session, cut: Cut, saving: number, room: number): Cut | undefined {
  const place = cut.step ? resultOf(cut.step) : cut.place;
  if (!place || place.block.kind === "image") return undefined;
  const places = cut.step?.outputs ?? cut.places, excess = saving - room, size = tokensOf(session, [place]);
  const keep = Math.floor(blockText(session, place).length * (tokensOf(session, places) - excess) / size) - 100;
  return keep > 0 ? { operation: { op: "stub", keep }, reason: cut.reason, place, places } : undefined;
}
