import { purposesOf } from "../../log/actions_of.ts";
import { CARRIED_OPENING, isFromHandoff, isLog } from "../../log/find_logs.ts";
import { hasUse, isFoldableText, isReport, placeOf } from "../../log/items.ts";
import { blockText, readParts, threadPlaces } from "../../model/bodies.ts";
import { DROP, type Operation } from "../../model/edit.ts";
import type { Message, Place, Session } from "../../model/session.ts";
import { isStepBlock, placesOfStep, resultOf, type Step, threadSteps } from "../../model/steps.ts";
import { linesOfMessage, ownLines } from "../../plan/stub_text.ts";
import { type Cut, cutOf, FOLD, inFileOrder, tokensOf } from "./cut.ts";

/** The steps that a trim leaves whole. */
export interface KeepOptions {
  /** The number of latest steps to keep word for word. By default, as many of the last five as are small. */
  readonly keep?: number;
  /** Tools whose steps are all kept. */
  readonly keepTools?: readonly string[];
}

/** By default the last step stays, and up to five while they come to no more than this. */
const RECENT = { fewest: 1, most: 5, tokens: 1500 };
/** The tokens that results share if the model has not seen them yet. */
export const UNSEEN_TOKENS = 2000;
/** What stays of what a command of the user's printed, or of a report that cannot be folded. */
const OPENING: Operation = { op: "stub", keep: 300 };
const STUB: Operation = { op: "stub" };
/** A step that is shorter than this share of the plan's file only sums that up. */
const RESTATED_SHARE = 0.8;
/** A shorter text stays whole. */
const SHORT_TOKENS = 250;

/**
 * Everything that a trim can take from the thread, oldest first, apart from narration. What is not here is kept word for
 * word. `latestTokens` is for a tight budget: only the latest step stays then, with that many tokens of its result.
 */
export function findCuts(session: Session, options: KeepOptions, latestTokens?: number): Cut[] {
  const places = threadPlaces(session), all = threadSteps(session), steps = all.filter((step) => !isLog(step));
  const unseen = unseenSteps(session, steps);
  const count = options.keep ?? (latestTokens === undefined ? recentCount(session, steps, unseen) : 1);
  const older = Math.max(0, steps.length - count), recent = steps.slice(older);
  // With no step kept, only what follows the last step or prompt is recent.
  const firstRecent = recent.length
    ? placesOfStep(recent[0])[0]
    : places.findLast(({ block }) => block.kind === "prompt" || isStepBlock(block));
  const recentFrom = firstRecent ? places.findIndex(({ message }) => message === firstRecent.message) : places.length;
  // A report that the model has not yet spoken of may be what it is working from.
  const spoke = options.keep === undefined && latestTokens === undefined ? lastSpoken(session) : Infinity;
  const isFreshStep = (step: Step): boolean => isReportStep(step) && placesOfStep(step).at(-1)!.message.index > spoke;
  const isFreshText = ({ message, block }: Place): boolean => block.use === "report" && message.index > spoke;
  const lasting = lastingSteps(session, steps, options);
  const isFoldable = (step: Step): boolean => step.call !== undefined && !lasting.has(step) && !isFreshStep(step);
  const folds = steps.slice(0, older).filter(isFoldable).map(foldOf);
  const kept = steps.filter((step, at) => at >= older || !isFoldable(step));
  const keptCalls = new Set(kept.flatMap(({ call }) => call?.block.callId ?? []));
  const sharing = recent.filter((step) => !lasting.has(step) && (latestTokens !== undefined || unseen.has(step)));
  return inFileOrder(folds.concat(
    all.filter(isLog).map(foldOf),
    options.keep === undefined ? sharedAllowance(session, sharing, latestTokens ?? UNSEEN_TOKENS) : [],
    otherCuts(session, recentFrom, keptCalls).filter(({ place }) => !isFreshText(place)),
    repeatedTexts(session, lasting),
  ));
}

function lastSpoken(session: Session): number {
  return threadPlaces(session).findLast(({ block }) => block.kind === "answer")?.message.index ?? -1;
}

/** The steps whose results came after the model last acted. */
function unseenSteps({ thread }: Session, steps: readonly Step[]): Set<Step> {
  const acted = thread.findLast(({ role, blocks }) => role === "assistant" && blocks.length)?.index ?? -1;
  return new Set(steps.slice(-RECENT.most).filter((step) => (resultOf(step)?.message.index ?? -1) >= acted));
}

function recentCount(session: Session, steps: readonly Step[], unseen: ReadonlySet<Step>): number {
  let count = 0, tokens = 0;
  for (const step of steps.slice(-RECENT.most).reverse()) {
    tokens += tokensOf(session, placesOfStep(step)) / session.rates.factor;
    if (count >= RECENT.fewest && !unseen.has(step) && tokens > RECENT.tokens) break;
    count++;
  }
  return count;
}

function isReportStep(step: Step): boolean {
  return isReport({ place: placeOf(step), step });
}

export function foldOf(step: Step): Cut {
  const reason = isLog(step) ? "old-log" : isReportStep(step) ? "old-report" : "old-step";
  return { operation: FOLD, reason, place: step.call!, places: placesOfStep(step) };
}

/** The steps that stay however old they are. */
function lastingSteps(session: Session, steps: readonly Step[], options: KeepOptions): Set<Step> {
  const lasting = new Set([...currentPlans(steps), ...currentDrafts(session, steps)]);
  for (const step of steps) {
    const loads = hasUse(step, "load") && !resultOf(step)?.block.failed;
    const counts = hasUse(step, "reply") || isFromHandoff(session, step, CARRIED_OPENING);
    if (loads || counts || isOfKeptTool(step, options)) lasting.add(step);
  }
  return lasting;
}

export function isOfKeptTool({ call }: Step, { keepTools = [] }: KeepOptions): boolean {
  return keepTools.some((tool) => tool.toLowerCase() === (call?.block.tool?.toLowerCase() ?? ""));
}

/** The steps that state the latest plan, the latest task list, and the tasks that are still open. */
function currentPlans(steps: readonly Step[]): Step[] {
  const latest = new Map<string, Step[]>();
  for (const step of steps) {
    const use = step.call?.block.use, result = resultOf(step)?.block;
    if (use === "plan" || (use === "tasks" && !result?.failed)) latest.set(use, [step]);
    if ((use !== "task" && use !== "task-done") || result?.failed) continue;
    const task = `task ${step.call?.block.task ?? result?.task}`, [created] = latest.get(task) ?? [];
    if (use === "task-done") latest.set(task, []);
    else latest.set(task, created ? [created, step] : [step]);
  }
  return [...latest.values()].flat();
}

/** The steps that wrote the plan's file as it stands, unless a later step has stated that plan in full. */
function currentDrafts(session: Session, steps: readonly Step[]): Step[] {
  const drafts = steps.filter((step) => step.call?.block.use === "draft" && resultOf(step)?.block.failed !== true);
  const writesWhole = ({ call }: Step): boolean =>
    readParts(session, call!.message)[call!.at]?.changes?.()[0]?.before === "";
  const current = drafts.slice(Math.max(0, drafts.findLastIndex(writesWhole)));
  if (!current.length) return [];
  const plan = steps.slice(steps.indexOf(current.at(-1)!)).findLast(({ call }) => call?.block.use === "plan");
  const sizeOf = (step: Step): number => tokensOf(session, placesOfStep(step));
  return plan && sizeOf(plan) >= RESTATED_SHARE * sizeOf(current[0]) ? [] : current;
}

/** Shortens the longest results until all fit in `tokens`. What a short one leaves of its share goes to the others. */
function sharedAllowance(session: Session, steps: readonly Step[], tokens: number): Cut[] {
  const sizeOf = (step: Step): number => resultOf(step)?.block.textTokens ?? 0;
  // Results that an earlier trim shortened have had their share.
  if (steps.some((step) => resultOf(step)?.block.stubbed) && tokens === UNSEEN_TOKENS) return [];
  const cuts: Cut[] = [], bySize = steps.toSorted((a, b) => sizeOf(a) - sizeOf(b));
  let left = tokens;
  for (const [at, step] of bySize.entries()) {
    const size = sizeOf(step), share = left / (bySize.length - at), result = resultOf(step);
    left -= Math.min(size, share);
    if (!result || size <= share + SHORT_TOKENS / 4) continue;
    const keep = Math.floor(blockText(session, result).length * share / size);
    cuts.push(cutOf(result, { op: "stub", keep, excerpt: !readsFile(session, step) }, "long-result"));
  }
  return cuts;
}

/** The model is about to work from such a result, and needs its lines as they are. */
function readsFile(session: Session, step: Step): boolean {
  return purposesOf(session, step).some(({ kind }) => kind === "read" || kind === "diff");
}

/** The cuts outside steps. Before `recentFrom`, a position among the thread's blocks, things count as old. */
function otherCuts(session: Session, recentFrom: number, keptCalls: ReadonlySet<string | undefined>): Cut[] {
  const places = threadPlaces(session), cuts: Cut[] = [], seen = new Set<string>();
  // The walk goes from the end, so the first of a series that it meets is the latest.
  const isLatest = (key: string): boolean => {
    if (seen.has(key)) return false;
    seen.add(key);
    return true;
  };
  // One line can hold the images of many prompts, which `promptNumber` tells apart.
  let latestImages: Place | undefined;
  for (let position = places.length - 1; position >= 0; position--) {
    const place = places[position], old = position < recentFrom;
    const { kind, use, series, aboutCall, promptNumber, target, callId, textTokens, stubbed } = place.block;
    const cut = (operation: Operation, reason: Cut["reason"]): void => void cuts.push(cutOf(place, operation, reason));
    if (kind === "thinking") cut(DROP, "thinking");
    else if (kind === "image" && callId === undefined) {
      latestImages ??= place;
      const isOlder = place.message !== latestImages.message || promptNumber !== latestImages.block.promptNumber;
      if (isOlder) cut(STUB, "old-image");
    } else if (kind !== "injected") continue;
    else if (use === "note" && !place.message.fixed && isFoldableText(session, place)) cut(FOLD, "old-log");
    // A client that finds a task started and no word of its end reports it anew.
    else if (use === "report" && old && !keptCalls.has(aboutCall) && !place.message.fixed) cut(FOLD, "old-report");
    else if (stubbed) continue;
    else if (use === "reminder" && !isLatest(`reminder ${series}`)) cut(DROP, "superseded");
    else if (use === "listing") cut(DROP, "listing");
    else if (use === "remark" && old && !keptCalls.has(aboutCall)) cut(DROP, "superseded");
    else if (use === "snapshot") {
      const latest = target !== undefined && isLatest(`snapshot ${target}`);
      if (old && !latest) cut(DROP, "superseded");
      else if (old && textTokens > SHORT_TOKENS / 4) cut(STUB, "snapshot");
    } else if (old && (use === "report" || use === "output") && textTokens > SHORT_TOKENS) {
      cut(OPENING, use === "report" ? "old-report" : "old-output");
    } else if (use === "output" && textTokens > 2 * UNSEEN_TOKENS) {
      const keep = Math.floor(blockText(session, place).length * UNSEEN_TOKENS / textTokens);
      cut({ op: "stub", keep }, "long-result");
    }
  }
  return cuts;
}

/** A shorter text costs little more than its stub. */
const LEAST_TOKENS = 150;
/** A text is compared with this many prompts and plans, and about as many later texts. */
const MOST_COMPARED = 30;

/** Stubs for the instructions and plans that the fork would hold twice. Each keeps the lines that the other copy lacks. */
function repeatedTexts(session: Session, lasting: ReadonlySet<Step>): Cut[] {
  const steps = [...lasting].filter(({ call }) => call?.block.use === "plan" || call?.block.use === "load");
  const results = new Set(steps.map((step) => resultOf(step)?.block));
  const long = threadPlaces(session).filter(({ block }) => block.textTokens >= LEAST_TOKENS && !block.stubbed);
  const candidates = long.filter(({ block, message }) => {
    if (results.has(block)) return block.use === undefined;
    return block.kind === "injected" && !message.fixed && (block.use === undefined || block.use === "skill");
  });
  if (!candidates.length) return [];
  const copyOf = ({ message }: Place): Copy => ({ message, lines: linesOfMessage(session, message) });
  const plans = steps.flatMap(({ call }) => call?.block.use === "plan" ? call : []);
  const kept = [...long.filter(({ block }) => block.kind === "prompt"), ...plans].slice(-MOST_COMPARED).map(copyOf);
  const cuts: Cut[] = [];
  for (const place of candidates.reverse()) {
    const text = blockText(session, place);
    const other = kept.slice(-2 * MOST_COMPARED).findLast(({ message, lines }) =>
      message !== place.message && ownLines(text, lines).length < text.length / 3
    );
    if (other) cuts.push(cutOf(place, { op: "stub", repeats: other.message.index }, "repeated"));
    else kept.push(copyOf(place));
  }
  return cuts;
}

interface Copy {
  readonly message: Message;
  readonly lines: ReadonlySet<string>;
}
