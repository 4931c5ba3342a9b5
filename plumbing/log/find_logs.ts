import { blockText, threadPlaces } from "../model/bodies.ts";
import { blockTokens, type Breakdown, breakdownOf } from "../model/context_tokens.ts";
import { NOTE_TAG } from "../model/note.ts";
import { hasTag, parsePointer } from "../model/reference.ts";
import type { Message, Place, Session } from "../model/session.ts";
import { placesOfStep, resultOf, type Step, stepsOf, threadSteps } from "../model/steps.ts";
import type { LogEntry } from "./entry.ts";
import { parseLog } from "./parse_log.ts";
import { isList, readList } from "./read_list.ts";

/** Ranges, and single references where a range would take in something else. Any more could print anything. */
const COMMAND = /^pare recall(?: (\d{6}):\d+(?:-\d+|[a-z]{3}))+$/;

/** A step that pare wrote in place of others. */
export interface Log {
  /** The tag of the session that was trimmed. */
  readonly tag: string;
  /** What its call recalls: ranges and references. */
  readonly recalls: readonly string[];
  /** How many steps it stands for, those of older logs included. */
  readonly steps: number;
  readonly entries: readonly LogEntry[];
  /** The references in its text, each with its tag. */
  readonly references: readonly string[];
}

/**
 * Whether pare wrote this step. It reads no body. Any output can start as a log does, and the agent can run `pare
 * recall` itself, but what that prints never starts so.
 */
export function isLog(step: Step): boolean {
  return resultOf(step)?.block.use === "log" && COMMAND.test(step.call?.block.target ?? "");
}

/** How the text starts of a step that a hand-off made: of a plan, a task list or a reply of the user's, or of any other. */
export const CARRIED_OPENING = "pare carried over ";
export const COPIED_OPENING = "pare copied ";

/** Whether a hand-off wrote this step, with this opening. What `pare recall` itself prints never starts so. */
export function isFromHandoff(session: Session, step: Step, opening: string): boolean {
  const result = resultOf(step);
  if (!result || !/^pare recall \d{6}:\d+[a-z]{3}$/.test(step.call?.block.target ?? "")) return false;
  return blockText(session, result).startsWith(`<${NOTE_TAG}>\n${opening}`);
}

const parsed = new WeakMap<Step, Log>();

/** What a step says if it is a log. Its text is parsed once. */
export function logOf(session: Session, step: Step): Log | undefined {
  return isLog(step) ? parsed.getOrInsertComputed(step, () => readLog(session, step)) : undefined;
}

function readLog(session: Session, step: Step): Log {
  const command = step.call!.block.target!, [, tag] = COMMAND.exec(command)!;
  const entries = parseLog(blockText(session, resultOf(step)!));
  return {
    tag,
    recalls: command.split(" ").slice(2),
    steps: Math.round(entries.reduce((sum, { steps }) => sum + steps, 0)),
    entries,
    references: entries.flatMap((entry) => "reference" in entry && entry.reference ? [entry.reference] : []),
  };
}

/** Gives the results of the logs with which compactions inside the agent stand for a message of the same session. */
export function logsTelling(session: Session): (message: Message) => Place[] {
  const restated = session.messages.filter(({ restated }) => restated), ownTags = new Map<string, boolean>();
  const logs = stepsOf(restated).filter(isLog).map((step) => {
    const result = resultOf(step)!, { tag, recalls } = logOf(session, step)!, { index, turn } = result.message;
    const next = restated.find((later) => later.index > index && later.turn !== null && later.turn !== turn);
    const pointers = ownTags.getOrInsertComputed(tag, () => hasTag(session, tag))
      ? recalls.map(parsePointer)
      : undefined;
    // A log can take in the turns after its own. A lower turn starts the next compaction.
    return { result, pointers, first: turn ?? 0, end: next && next.turn! > (turn ?? 0) ? next.turn! : (turn ?? 0) + 1 };
  });
  return ({ index, turn }) =>
    logs.filter(({ result, pointers, first, end }) => {
      if (result.message.index <= index) return false;
      // In a fork, the indices are those of its source.
      if (!pointers) return turn !== null && first <= turn && turn < end;
      return pointers.some((one) => "from" in one! ? one.from <= index && index <= one.to : one!.index === index);
    }).map(({ result }) => result);
}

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
