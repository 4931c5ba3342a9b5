import { logOf } from "../../log/find_logs.ts";
import { blockText, threadPlaces } from "../../model/bodies.ts";
import type { Session } from "../../model/session.ts";
import { resultOf, threadSteps } from "../../model/steps.ts";
import { type Cut, cutOf, foldsList, foldsLog, tokensOf, type Trim } from "./cut.ts";
import { findCuts, foldOf, hasUse, isOfKeptTool, type KeepOptions, UNSEEN_TOKENS } from "./find_cuts.ts";

/** One way to make room: trims that keep more as `amount` goes from 0 to `most`. */
export interface Scale {
  readonly most: number;
  readonly at: (amount: number) => Trim;
}

/** What stays of an answer that is folded, in characters. */
const OPENING = 160;
/** A shorter answer costs less than the log that would stand for it. */
const LEAST_ANSWER_TOKENS = 100;
const LEAST_LATEST_TOKENS = 100;

/** No log has an excerpt, and none names a step. */
const BARE = { detail: 0, horizon: 0 };

/** What gives way below the usual trim, in order. Each scale starts from the lowest trim of the one before. */
export function* scalesBelow(session: Session, options: KeepOptions, detail: number): Generator<Scale> {
  // The recent steps, all but the latest.
  const cuts = findCuts(session, options, UNSEEN_TOKENS);
  yield undoingScale(session, { cuts, detail });

  // The logs' excerpts. With no detail at all, a log would name every step again.
  const leastDetail = Math.min(1, detail);
  yield { most: detail - leastDetail, at: (more) => ({ cuts, detail: leastDetail + more }) };

  // The lines of the oldest steps.
  const steps = threadSteps(session).reduce((sum, step) => sum + (logOf(session, step)?.steps ?? 1), 0);
  yield { most: steps + 1, at: (horizon) => ({ cuts, detail: leastDetail, horizon }) };

  // The answers, down to their openings.
  const openings = answerCuts(session, OPENING),
    lengths = openings.map(({ place }) => blockText(session, place).length);
  yield {
    most: lengths.reduce((sum, length) => sum + length, 0),
    at: (characters) => ({ ...BARE, cuts: [...cuts, ...lengthened(openings, lengths, characters)] }),
  };

  // Those openings. The ones in older logs go first, all at once.
  const unlisted = answerCuts(session, 0);
  yield {
    most: openings.length + 1,
    at: (kept) => {
      const gone = allButLast(unlisted, kept), keep = kept > openings.length ? undefined : 0;
      return { ...BARE, keep, cuts: [...cuts, ...gone, ...openings.slice(gone.length)] };
    },
  };

  // The skills.
  const skills = skillCuts(session, options, cuts), least = { ...BARE, keep: 0 };
  yield {
    most: skills.length,
    at: (kept) => ({ ...least, cuts: [...cuts, ...unlisted, ...allButLast(skills, kept)] }),
  };

  // The latest step's result.
  const cutsWith = (more: number): Cut[] => findCuts(session, options, LEAST_LATEST_TOKENS + more);
  yield {
    most: UNSEEN_TOKENS - LEAST_LATEST_TOKENS,
    at: (more) => ({ ...least, cuts: [...cutsWith(more), ...unlisted, ...skills] }),
  };
}

/** Gives `characters` back to folded answers of these lengths, the latest first. One that gets all is not folded. */
function lengthened(folds: readonly Cut[], lengths: readonly number[], characters: number): Cut[] {
  let count = folds.length;
  while (count > 0 && lengths[count - 1] <= characters) {
    count--;
    characters -= lengths[count];
  }
  if (!count) return [];
  const keep = Math.max(OPENING, characters);
  return [...folds.slice(0, count - 1), { ...folds[count - 1], operation: { op: "fold", keep } }];
}

function allButLast<T>(all: readonly T[], count: number): T[] {
  return all.slice(0, Math.max(0, all.length - count));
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
function skillCuts(session: Session, options: KeepOptions, made: readonly Cut[]): Cut[] {
  const cut = new Set(made.map(({ place }) => place.block));
  const texts = threadPlaces(session).filter(({ block }) => block.use === "skill" && !block.stubbed && !cut.has(block));
  const loads = allButLast(threadSteps(session), options.keep ?? 1).filter((step) =>
    step.call && hasUse(step, "load") && !hasUse(step, "reply") && !isOfKeptTool(step, options)
  );
  return [
    ...texts.map((place) => cutOf(place, { op: "stub", keep: OPENING }, "skill")),
    ...loads.map((step): Cut => ({ ...foldOf(step), reason: "skill" })),
  ].sort((a, b) => a.place.message.index - b.place.message.index);
}

/** Undoes cuts for `room` tokens: the latest first, and last of all those of thinking and other text of no use. */
export function undoingScale(session: Session, trim: Trim): Scale {
  const isWorthless = ({ operation }: Cut): boolean => operation.op === "drop";
  // Thinking is valid only up to the first change, so that is given back from the start.
  const order = [...trim.cuts.filter((cut) => !isWorthless(cut)).reverse(), ...trim.cuts.filter(isWorthless)];
  const costs = order.map(({ places }) => tokensOf(session, places));
  const at = (room: number): Trim => {
    let undone = 0;
    while (undone < order.length && room > 0 && costs[undone] <= room) {
      room -= costs[undone];
      undone++;
    }
    const partial = undone < order.length ? partlyUndone(session, order[undone], room) : undefined;
    return { ...trim, cuts: partial ? [partial, ...order.slice(undone + 1)] : order.slice(undone) };
  };
  return { most: costs.reduce((sum, cost) => sum + cost, 1), at };
}

/** A cut that keeps about `room` tokens more than `cut` does, as the opening of a result. */
function partlyUndone(session: Session, cut: Cut, room: number): Cut | undefined {
  const { operation, reason, places } = cut;
  if (operation.op === "drop" || foldsLog(cut) || foldsList(cut)) return undefined;
  const place = resultOf({ outputs: [...places] }) ?? places[0];
  if (place.block.kind !== "result" && place.block.kind !== "injected") return undefined;
  const size = tokensOf(session, [place]), spare = room - (tokensOf(session, places) - size);
  const keep = Math.floor(blockText(session, place).length * spare / size);
  // An excerpt may be far shorter than it is allowed to be.
  const least = operation.op === "stub" && !operation.excerpt ? operation.keep ?? 0 : OPENING;
  return keep > least ? cutOf(place, { op: "stub", keep }, reason) : undefined;
}
