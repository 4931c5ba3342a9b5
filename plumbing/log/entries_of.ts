import type { Block } from "../model/block.ts";
import { blockText } from "../model/bodies.ts";
import { referenceTo, stateTag } from "../model/reference.ts";
import type { Place, Session } from "../model/session.ts";
import { resultOf, type Step, threadSteps } from "../model/steps.ts";
import { oneLine } from "../model/text.ts";
import { actionsOf, endOf, type Purpose, purposesOf, reportOf, scriptCommands } from "./actions_of.ts";
import { backgroundOf, type Work } from "./background_work.ts";
import { type Action, type LogEntry, noContent } from "./entry.ts";
import { isLog, logOf } from "./find_logs.ts";
import { type Folds, isLost, isTaskStep, type Item } from "./items.ts";
import { isQuotable } from "./print_log.ts";
import { readList } from "./read_list.ts";

/** The entries of a step that is only counted. */
export const SAYS_NOTHING: readonly LogEntry[] = [{ kind: "unlisted", steps: 1, silent: true }];

const remembered = new WeakMap<Session, Map<Item, readonly LogEntry[]>>();

/** Keeps this session's entries from now on, for a caller that will ask for its logs again and again. */
export function rememberEntries(session: Session): void {
  remembered.getOrInsertComputed(session, () => new Map());
}

/** A longer text might not fit in a log, at three bytes a character. */
const LONGEST_NARRATION = 3800;
/** Reading a text means parsing its line, and a log will want these again. */
const narrations = new WeakMap<Block, string>();

/** Whether a log can hold this answer word for word. */
export function canNarrate(session: Session, place: Place): boolean {
  if (narrations.has(place.block)) return true;
  const text = blockText(session, place);
  if (text.length > LONGEST_NARRATION || !isQuotable(text)) return false;
  narrations.set(place.block, text);
  return true;
}

/** The entries of these items, in order. */
export function entriesOf(session: Session, items: readonly Item[]): LogEntry[] {
  return items.flatMap(entryReader(session, items, { sizes: new Map(), isGone: () => false }));
}

/**
 * Gives the entries of each of `items`, which one log stands for. A command's entry takes in its polls among them. A
 * poll without its command is named after that, if the command stays in the conversation, whole or folded.
 */
export function entryReader(
  session: Session,
  items: readonly Item[],
  folds: Folds,
): (item: Item) => readonly LogEntry[] {
  const { byStep } = backgroundOf(session), known = remembered.get(session);
  const joined = new Map<Work, Step[]>();
  for (const { step } of items) {
    if (step && isJoined(step, byStep)) joined.getOrInsert(byStep.get(step)!, []).push(step);
  }
  return (item) => {
    const { place, step } = item, { kind } = place.block;
    if (kind === "prompt" || kind === "answer") return speechEntries(session, place, kind, folds);
    if (!step || !isJoined(step, byStep)) {
      return known?.getOrInsertComputed(item, () => ownEntries(session, item)) ?? ownEntries(session, item);
    }
    const work = byStep.get(step)!, steps = joined.get(work)!;
    if (steps[0] !== step) return [];
    return actionsOf(session, steps, step === work.start ? undefined : startPurposes(session, work, folds));
  };
}

/** A poll that brings a subagent's report is told as that. */
function isJoined(step: Step, byStep: ReadonlyMap<Step, Work>): boolean {
  const work = byStep.get(step), use = work?.start?.call?.block.use;
  return work !== undefined && use !== "delegate" && use !== "launch" && resultOf(step)?.block.use !== "delegate";
}

function ownEntries(session: Session, { place, step }: Item): readonly LogEntry[] {
  if (!step) return place.block.use === "note" ? readList(blockText(session, place)) : [reportOf(session, place)];
  // A task list that was replaced tells nothing that the work itself does not.
  if (isTaskStep(step) && !scriptCommands(step)) return SAYS_NOTHING;
  const log = logOf(session, step);
  if (log) return log.entries.map((entry) => "task" in entry && entry.task ? withEnd(session, entry) : entry);
  const work = backgroundOf(session).byStep.get(step), result = resultOf(step)?.block, use = step.call?.block.use;
  if (use !== "poll" || result?.use === "delegate") return actionsOf(session, [step]);
  if (!work || work.end?.block !== result) return SAYS_NOTHING;
  return actionsOf(session, [step], [{ kind: "report", subject: work.ids[0] }]);
}

/** An older log's line for background work, with what the client has said of its end since. */
function withEnd(session: Session, action: Action): Action {
  const end = backgroundOf(session).works.find(({ ids, start }) => !start && ids[0] === action.task)?.end;
  if (end?.block.kind !== "injected") return action;
  // The line no longer shows whether the exit code is the command's own.
  return { ...action, task: undefined, outcome: endOf(session, end) === "failed" ? "failed" : "unknown" };
}

/** What the command was for that a poll waits for. */
function startPurposes(session: Session, { start, ids: [id] }: Work, folds: Folds): Purpose[] | undefined {
  if (start) return isLost(folds, start.call!) ? undefined : purposesOf(session, start);
  const logs = threadSteps(session).filter((step) => isLog(step) && !isLost(folds, step.call!));
  const entries = logs.flatMap((step) => logOf(session, step)!.entries);
  const line = entries.findLast((entry): entry is Action => "task" in entry && entry.task === id);
  return line && [{ kind: line.kind, subject: line.subject, role: line.role, hidesStatus: true }];
}

function speechEntries(session: Session, place: Place, kind: "prompt" | "answer", { sizes }: Folds): LogEntry[] {
  const keep = sizes.get(place)?.keep;
  if (keep === 0) return [{ kind: "unlisted", steps: 0, speeches: 1 }];
  const text = (narrations.get(place.block) ?? blockText(session, place)).trim();
  if (!text) return [];
  if (keep === undefined && kind === "answer") return [{ kind: "narration", text, steps: 0 }];
  const subject = oneLine(text, keep ?? Infinity), reference = referenceTo(stateTag(session), place);
  return [{ kind, subject, reference, outcome: "unknown", steps: 0, content: noContent }];
}
