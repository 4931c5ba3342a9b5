import { blockText } from "../model/bodies.ts";
import type { Session } from "../model/session.ts";
import { resultOf, type Step } from "../model/steps.ts";
import type { LogEntry } from "./entry.ts";
import { parseLog } from "./parse_log.ts";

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
