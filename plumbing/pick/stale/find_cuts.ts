import type { Use } from "../../model/block.ts";
import { threadPlaces } from "../../model/bodies.ts";
import { blockTokens } from "../../model/context_tokens.ts";
import type { Operation } from "../../model/edit.ts";
import type { Place, Session } from "../../model/session.ts";
import { isStepBlock, placesOfStep, resultOf, type Step, threadSteps } from "../../model/steps.ts";
import { foldSubject } from "../../plan/fold_notes.ts";

/** One thing that a trim can do. */
export interface Cut {
  readonly operation: Operation;
  readonly reason:
    | "old-step"
    | "old-report"
    | "old-image"
    | "old-output"
    | "snapshot"
    | "superseded"
    | "listing"
    | "thinking";
  /** The block that the edit names. */
  readonly place: Place;
  /** The blocks that it changes. */
  readonly places: readonly Place[];
  /** The step that it folds. */
  readonly step?: Step;
}

export interface KeepOptions {
  /** The number of latest steps to keep word for word. By default, as many of the last five as are small. */
  readonly keep?: number;
  /** Tools whose steps are all kept. */
  readonly keepTools?: readonly string[];
}

/** By default the last step stays, and up to five while they come to no more than this. */
const RECENT = { fewest: 1, most: 5, tokens: 1500 };
/** What stays of an older report, or of what a command of the user's printed, in characters. */
const OPENING = 300;
/** A shorter text stays whole. */
const SHORT_TOKENS = 250;

/** Everything that a trim can take from the thread, oldest first. What is not here is kept word for word. */
export function findCuts(session: Session, options: KeepOptions): Cut[] {
  const places = threadPlaces(session), steps = threadSteps(session);
  const older = Math.max(0, steps.length - (options.keep ?? recentCount(session, steps)));
  // With no step kept, only what follows the last step or prompt is recent.
  const firstRecent = steps[older]
    ? placesOfStep(steps[older])[0]
    : places.findLast(({ block }) => block.kind === "prompt" || isStepBlock(block));
  const recentFrom = firstRecent ? places.findIndex(({ message }) => message === firstRecent.message) : places.length;
  const ofSteps = stepCuts(steps, older, options), folded = new Set(ofSteps.map(({ step }) => step));
  const keptCalls = new Set(steps.filter((step) => !folded.has(step)).map(({ call }) => call?.block.callId));
  // A report that the model has not yet spoken of may be what it is working from.
  const spoke = options.keep === undefined
    ? places.findLast(({ block }) => block.kind === "answer")?.message.index ?? -1
    : Infinity;
  const cuts = ofSteps.concat(otherCuts(places, recentFrom, keptCalls))
    .filter(({ reason, place }) => reason !== "old-report" || place.message.index < spoke);
  return cuts.sort((a, b) => a.place.message.index - b.place.message.index || a.place.at - b.place.at);
}

function recentCount(session: Session, steps: readonly Step[]): number {
  // Parallel results that the model has not yet seen are all equally the latest.
  const acted = session.thread.findLast(({ role, blocks }) => role === "assistant" && blocks.length)?.index ?? -1;
  let count = 0, tokens = 0;
  for (const step of steps.slice(-RECENT.most).reverse()) {
    tokens += tokensOf(session, placesOfStep(step)) / session.rates.factor;
    const seen = (resultOf(step)?.message.index ?? -1) < acted;
    if (count >= RECENT.fewest && seen && tokens > RECENT.tokens) break;
    count++;
  }
  return count;
}

export function tokensOf(session: Session, places: readonly Place[]): number {
  return places.reduce((sum, { block }) => sum + blockTokens(session, block), 0);
}

function stepCuts(steps: readonly Step[], older: number, { keepTools = [] }: KeepOptions): Cut[] {
  const current = currentPlans(steps), tools = new Set(keepTools.map((tool) => tool.toLowerCase()));
  return steps.slice(0, older).flatMap((step): Cut[] => {
    const { call } = step, result = resultOf(step), places = placesOfStep(step);
    const has = (use: Use): boolean => call?.block.use === use || result?.block.use === use;
    const loads = has("load") && !result?.block.failed;
    if (current.has(step) || has("reply") || loads || tools.has(call?.block.tool?.toLowerCase() ?? "")) return [];
    // A result without a call is a fault, and is mended as one.
    if (!call) return [];
    if (has("delegate") && result && !has("launch") && !result.block.failed) {
      return shortened(result, "old-report", step.outputs);
    }
    return [{ operation: { op: "fold" }, reason: "old-step", place: call, places, step }];
  });
}

function shortened(place: Place, reason: Cut["reason"], places: readonly Place[] = [place]): Cut[] {
  const isShort = place.block.textTokens <= SHORT_TOKENS || place.block.stubbed;
  return isShort && places.length === 1 ? [] : [{ operation: { op: "stub", keep: OPENING }, reason, place, places }];
}

/** The steps that state the latest plan, the latest task list, and the tasks that are still open. */
function currentPlans(steps: readonly Step[]): Set<Step> {
  const latest = new Map<string, Step[]>();
  for (const step of steps) {
    const use = step.call?.block.use, result = resultOf(step)?.block;
    if (use === "plan" || (use === "tasks" && !result?.failed)) latest.set(use, [step]);
    if ((use !== "task" && use !== "task-done") || result?.failed) continue;
    const task = `task ${step.call?.block.task ?? result?.task}`, [created] = latest.get(task) ?? [];
    latest.set(task, use === "task-done" ? [] : created ? [created, step] : [step]);
  }
  return new Set([...latest.values()].flat());
}

/** The cuts outside steps. Before `recentFrom`, a position among `places`, things count as old. */
function otherCuts(places: readonly Place[], recentFrom: number, keptCalls: ReadonlySet<string | undefined>): Cut[] {
  const cuts: Cut[] = [], seen = new Set<string | undefined>();
  const cut = (place: Place, op: "drop" | "stub", reason: Cut["reason"]): void =>
    void cuts.push({ operation: { op }, reason, place, places: [place] });
  const isLatest = (key: string): boolean => !seen.has(key) && Boolean(seen.add(key));
  // One line can hold the images of many prompts, which `promptNumber` tells apart.
  let latestImages: Place | undefined;
  for (let position = places.length - 1; position >= 0; position--) {
    const place = places[position],
      { kind, use, series, aboutCall, promptNumber, target, callId, textTokens, stubbed } = place.block;
    const old = position < recentFrom;
    if (kind === "thinking") cut(place, "drop", "thinking");
    else if (kind === "image" && callId === undefined) {
      latestImages ??= place;
      if (place.message !== latestImages.message || promptNumber !== latestImages.block.promptNumber) {
        cut(place, "stub", "old-image");
      }
    } else if (kind !== "injected" || stubbed) continue;
    else if (use === "reminder" && !isLatest(`reminder ${series}`)) cut(place, "drop", "superseded");
    else if (use === "listing") cut(place, "drop", "listing");
    else if (use === "remark" && old && !keptCalls.has(aboutCall)) cut(place, "drop", "superseded");
    else if (use === "snapshot") {
      const latest = target !== undefined && isLatest(`snapshot ${target}`);
      if (old && !latest) cut(place, "drop", "superseded");
      else if (old && textTokens > SHORT_TOKENS / 4) cut(place, "stub", "snapshot");
    } else if (old && (use === "report" || use === "output")) {
      cuts.push(...shortened(place, use === "report" ? "old-report" : "old-output"));
    }
  }
  return cuts;
}

/** About how many context tokens a cut saves. */
export function savingOf(session: Session, { operation, places, step }: Cut): number {
  const characters = step
    ? foldSubject(session, step).length + 24
    : operation.op === "stub"
    ? (operation.keep ?? 0) + 80
    : 0;
  return tokensOf(session, places) - Math.round(characters / 3 * session.rates.factor);
}
