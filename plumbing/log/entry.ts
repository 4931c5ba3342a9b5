/** What a step did that only looked at files. */
export type LookupKind = "read" | "search" | "list" | "diff";

/** What a step did, as a log tells it. A `prompt` or an `answer` is one that was cut to its opening. */
export type ActionKind = LookupKind | "edit" | "run" | "report" | "prompt" | "answer" | "other";

/** How a step ended. `unknown` has a result that does not tell, and `unanswered` has none. */
export type Outcome = "succeeded" | "failed" | "unknown" | "unanswered" | "background" | "stopped";

/** A check is run to learn if the code is sound. A milestone leaves something that outlasts the session. */
export type CommandRole = "check" | "milestone";

/** What an excerpt is chosen from. */
export interface Content {
  readonly lines: readonly string[];
  /** All lines of a short result, as they are. */
  readonly whole?: readonly string[];
  /** The lines that an edit added and removed, as `+4 -1`. */
  readonly tally?: string;
}

export interface Action {
  readonly kind: ActionKind;
  /** A path, a pattern or a command, on one line. */
  readonly subject: string;
  /** The model's own few words for a long command. */
  readonly caption?: string;
  readonly reference?: string;
  readonly outcome: Outcome;
  readonly role?: CommandRole;
  /** The id under which it went on in the background. */
  readonly task?: string;
  /** How many steps it stands for. */
  readonly steps: number;
  /** Its result may be short enough to show whole. */
  readonly isShort?: boolean;
  /** The tokens that an excerpt would be chosen from. An older log does not know. */
  readonly tokens?: number;
  /** Reads the step's bodies, as far as an excerpt of `room` characters needs them. */
  readonly content: (room: number) => Content;
}

/** What the assistant said between calls. */
interface Narration {
  readonly kind: "narration";
  readonly text: string;
  readonly steps: 0;
}

/** What a log counts and does not list. */
interface Unlisted {
  readonly kind: "unlisted";
  /** They would say nothing, so the log does not offer them. */
  readonly silent?: boolean;
  readonly steps: number;
  /** Prompts and answers. */
  readonly speeches?: number;
}

/** One thing in a log, before it is cut to size. It comes from a session's own steps, or from an older log's text. */
export type LogEntry = Action | Narration | Unlisted;

/** An action as it is written. */
export interface ActionLine extends Omit<Action, "content" | "caption" | "isShort" | "tokens"> {
  readonly tally?: string;
  readonly excerpt: readonly string[];
  /** The excerpt is all of the result. */
  readonly isWhole?: boolean;
}

/** An entry once it is cut to size. */
export type LogLine = ActionLine | Narration | Unlisted;

export function noContent(): Content {
  return { lines: [] };
}

/** Marks a line that an edit removed. */
export const REMOVED = "was: ";

export function isLookup(kind: LogEntry["kind"]): kind is LookupKind {
  return kind === "read" || kind === "search" || kind === "list" || kind === "diff";
}

export function isSpeech(kind: LogEntry["kind"]): kind is "prompt" | "answer" {
  return kind === "prompt" || kind === "answer";
}
