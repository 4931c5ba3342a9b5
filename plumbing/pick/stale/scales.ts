import { logOf } from "../../log/find_logs.ts";
import { hasUse } from "../../log/items.ts";
import { blockText, threadPlaces } from "../../model/bodies.ts";
import type { Place, Session } from "../../model/session.ts";
import { resultOf, threadSteps } from "../../model/steps.ts";
import { type Cut, cutOf, foldsList, foldsLog, tokensOf, type Trim } from "./cut.ts";
import { findCuts, foldOf, isOfKeptTool, type KeepOptions, UNSEEN_TOKENS } from "./find_cuts.ts";
import type { FitOptions } from "./fit_budget.ts";

/** One way to make room: trims that keep more as `amount` goes from 0 to `most`. */
export interface Scale {
  readonly most: number;
  readonly at: (amount: number) => Trim;
}

/** With room to spare, logs get up to this many times their usual detail. */
const MORE_DETAIL = 3;
/** What stays of an answer or a prompt that is folded, in characters. */
const OPENING = 160;
/** A shorter text costs less than the log that would stand for it. */
const LEAST_SPEECH_TOKENS = 100;
const LEAST_LATEST_TOKENS = 100;
/** Where old prompts may leave, they do so before the latest turns lose anything. Those get this share of the budget. */
const LATEST_TURNS_SHARE = 1 / 3;

/** From the usual trim up to none. Fuller logs get up to half of the room, and whole steps the rest. */
export function scaleAbove(session: Session, usual: Trim, logTokens: number): Scale {
  const steps = undoingScale(session, usual), mostForLogs = usual.detail ? logTokens * (MORE_DETAIL - 1) : 0;
  const at = (room: number): Trim => {
    const forLogs = Math.min(room / 2, mostForLogs);
    const detail = forLogs ? Math.round(usual.detail * (1 + forLogs / logTokens)) : usual.detail;
    return { ...steps.at(room - forLogs), detail };
  };
  return { most: steps.most + mostForLogs, at };
}

/** What gives way below the usual trim, in order. Each scale ends where the one before starts. */
export function* scalesBelow(session: Session, usual: Trim, options: FitOptions): Generator<Scale> {
  const { leaving, budget } = options, cuts = findCuts(session, options, UNSEEN_TOKENS);
  const scales: ((trim: Trim) => Scale)[] = [
    () => recentSteps(session, usual, cuts),
    excerpts,
    ...leaving.includes("prompt") ? history(session, leaving, latestTurnsStart(session, budget)) : [],
    ...history(session, leaving, Infinity),
    (trim) => skills(session, trim, options),
    (trim) => latestResult(session, trim, options, cuts),
  ];
  let trim = usual;
  for (const scaleBelow of scales) {
    const scale = scaleBelow(trim);
    yield scale;
    trim = scale.at(0);
  }
}

/** The recent steps, all but the latest. */
function recentSteps(session: Session, usual: Trim, cuts: readonly Cut[]): Scale {
  const made = new Set(usual.cuts.map(({ place }) => place.block));
  const further = cuts.filter(({ place }) => !made.has(place.block)).flatMap(({ places }) => places);
  return { most: tokensOf(session, further), at: undoingScale(session, { ...usual, cuts }).at };
}

/** The logs' excerpts. With no detail at all, a log would name every step again. */
function excerpts(trim: Trim): Scale {
  const least = Math.min(1, trim.detail);
  return { most: trim.detail - least, at: (more) => ({ ...trim, detail: least + more }) };
}

/** What lies before the message at index `end`, each from the oldest: the lines of logs, the answers, the prompts. */
function history(session: Session, leaving: FitOptions["leaving"], end: number): ((trim: Trim) => Scale)[] {
  return [
    (trim) => logLines(session, trim, end),
    ...leaving.flatMap((kind) => [
      (trim: Trim) => openings(session, trim, oldSpeech(session, trim, kind, end)),
      (trim: Trim) => unlisting(trim, end),
    ]),
  ];
}

/** The index of the first prompt from which on the conversation fits into its share of the budget. */
function latestTurnsStart(session: Session, budget: number): number {
  let start = Infinity, room = budget * LATEST_TURNS_SHARE;
  for (const place of threadPlaces(session).toReversed()) {
    const { kind } = place.block;
    if (kind === "prompt" || kind === "answer") room -= tokensOf(session, [place]);
    if (room < 0) break;
    if (kind === "prompt") start = place.message.index;
  }
  return start;
}

function logLines(session: Session, trim: Trim, end: number): Scale {
  let older = 1, later = 0;
  for (const step of threadSteps(session)) {
    const steps = logOf(session, step)?.steps ?? 1;
    if ((step.call ?? step.outputs[0]).message.index < end) older += steps;
    else later += steps;
  }
  return { most: Math.min(older, trim.horizon ?? Infinity), at: (more) => ({ ...trim, horizon: later + more }) };
}

/** The prompts, or the answers that close a piece of work, which are still whole. The latest always stays. */
function oldSpeech(session: Session, { cuts }: Trim, kind: "answer" | "prompt", end: number): Place[] {
  const spoken = threadPlaces(session).filter(({ block }) => block.kind !== "thinking");
  const latest = spoken.findLast(({ block }) => block.kind === kind)?.message;
  const cut = new Set(cuts.map(({ place }) => place.block));
  return spoken.filter(({ message, block }, at) => {
    if (block.kind !== kind || message === latest || message.index >= end || message.fixed || cut.has(block)) {
      return false;
    }
    // Folded prompts share one log, so even a short one is worth folding.
    if (kind === "prompt") return true;
    if (spoken[at + 1]?.block.kind === "call") return false;
    const followsLog = spoken[at - 1]?.block.kind === "result";
    return block.textTokens > LEAST_SPEECH_TOKENS + (followsLog ? -OPENING / 4 : session.rates.perStep);
  });
}

/** Texts down to their openings. The characters go to the latest first, and a text that gets all of its own stays. */
function openings(session: Session, trim: Trim, texts: readonly Place[]): Scale {
  const lengths = texts.map((place) => blockText(session, place).length);
  const at = (characters: number): Trim => {
    let count = texts.length;
    while (count > 0 && lengths[count - 1] <= characters) {
      count--;
      characters -= lengths[count];
    }
    const folds = texts.slice(0, count).map((place, position) =>
      speechCut(place, position === count - 1 ? Math.max(OPENING, characters) : OPENING)
    );
    return { ...trim, cuts: [...trim.cuts, ...folds] };
  };
  return { most: lengths.reduce((sum, length) => sum + length, 0), at };
}

function speechCut(place: Place, keep: number): Cut {
  return cutOf(place, { op: "fold", keep }, place.block.kind === "prompt" ? "old-prompt" : "old-answer");
}

/** Those openings, and before them the ones that older logs have. */
function unlisting(trim: Trim, end: number): Scale {
  const hasOpenings = (cut: Cut): boolean =>
    cut.operation.op === "fold" && cut.operation.keep !== 0 && cut.place.message.index < end &&
    (cut.operation.keep !== undefined || foldsLog(cut) || foldsList(cut));
  const listed = trim.cuts.filter(hasOpenings), others = trim.cuts.filter((cut) => !hasOpenings(cut));
  const unlisted = listed.map((cut): Cut => ({ ...cut, operation: { op: "fold", keep: 0 } }));
  const at = (kept: number): Trim => {
    const gone = allButLast(unlisted, kept);
    return { ...trim, cuts: [...others, ...gone, ...listed.slice(gone.length)] };
  };
  return { most: listed.length, at };
}

function allButLast<T>(all: readonly T[], count: number): T[] {
  return all.slice(0, Math.max(0, all.length - count));
}

/** The skills and tools that the model can load again. */
function skills(session: Session, trim: Trim, options: KeepOptions): Scale {
  const cut = new Set(trim.cuts.map(({ place }) => place.block));
  const texts = threadPlaces(session).filter(({ block }) => block.use === "skill" && !block.stubbed && !cut.has(block));
  const loads = allButLast(threadSteps(session), options.keep ?? 1).filter((step) =>
    step.call && hasUse(step, "load") && !hasUse(step, "reply") && !isOfKeptTool(step, options)
  );
  const cuts = [
    ...texts.map((place) => cutOf(place, { op: "stub", keep: OPENING }, "skill")),
    ...loads.map((step): Cut => ({ ...foldOf(step), reason: "skill" })),
  ].sort((a, b) => a.place.message.index - b.place.message.index);
  return { most: cuts.length, at: (kept) => ({ ...trim, cuts: [...trim.cuts, ...allButLast(cuts, kept)] }) };
}

/** The latest step's result. `first` are the cuts that gave it its usual allowance. */
function latestResult(session: Session, trim: Trim, options: KeepOptions, first: readonly Cut[]): Scale {
  const isStub = ({ operation, place }: Cut): boolean => operation.op === "stub" && place.block.kind === "result";
  const replaced = new Set(first.filter(isStub)), others = trim.cuts.filter((cut) => !replaced.has(cut));
  const at = (more: number): Trim => ({
    ...trim,
    cuts: [...findCuts(session, options, LEAST_LATEST_TOKENS + more).filter(isStub), ...others],
  });
  return { most: UNSEEN_TOKENS - LEAST_LATEST_TOKENS, at };
}

/** Undoes cuts for `room` tokens: the latest first, and last of all those of thinking and other text of no use. */
function undoingScale(session: Session, trim: Trim): Scale {
  const isWorthless = ({ operation }: Cut): boolean => operation.op === "drop";
  // Thinking is valid only up to the first change, so that is given back from the start.
  const order = [...trim.cuts.filter((cut) => !isWorthless(cut)).reverse(), ...trim.cuts.filter(isWorthless)];
  const costs = order.map(({ places }) => tokensOf(session, places));
  const at = (room: number): Trim => {
    if (!room) return trim;
    let undone = 0;
    while (undone < order.length && costs[undone] <= room) {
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
