/** What a step did, as a log tells it. An `answer` is one that was cut to its opening. */
export type ActionKind = "read" | "search" | "edit" | "run" | "report" | "answer" | "other";

/** What an excerpt is chosen from. */
export interface Content {
  readonly lines: readonly string[];
  /** It is only the excerpt that an older log had. */
  readonly partial?: boolean;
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
  readonly failed: boolean;
  /** How many steps it stands for. */
  readonly steps: number;
  /** Reads the step's bodies, as far as an excerpt of `room` characters needs them. */
  readonly content: (room: number) => Content;
}

/** What the assistant said between calls. */
export interface Narration {
  readonly kind: "narration";
  readonly text: string;
  readonly steps: 0;
}

/** Steps that a log counts and does not list. */
export interface Unlisted {
  readonly kind: "unlisted";
  /** They would say nothing, so the log does not offer them. */
  readonly silent?: boolean;
  readonly steps: number;
}

/** One thing in a log, before it is cut to size. It comes from a session's own steps, or from an older log's text. */
export type LogEntry = Action | Narration | Unlisted;

/** An action as it is written. */
export interface ActionLine extends Omit<Action, "content" | "caption"> {
  readonly tally?: string;
  readonly excerpt: readonly string[];
}

/** An entry once it is cut to size. */
export type LogLine = ActionLine | Narration | Unlisted;

export function noContent(): Content {
  return { lines: [], partial: true };
}

/** Ends the output of a command whose end was not seen. */
export const STILL_RUNNING = "(still running)";

/** Marks a line that an edit removed. */
export const REMOVED = "was: ";

/** Whether it only looked at files. */
export function isLookup(kind: LogEntry["kind"]): boolean {
  return kind === "read" || kind === "search";
}
