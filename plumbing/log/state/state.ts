// The state closes the last log: where the work stands, and the texts that its next step is likely to need.

/** Where the work stands, from what the session shows. */
export interface Facts {
  /** The conversation did not end in an answer. */
  readonly isUnfinished?: boolean;
  /** A step that stays, or the client, states the plan in full. */
  readonly hasPlan: boolean;
  readonly tasks: readonly string[];
  /** Each starts with its id. */
  readonly running: readonly string[];
  /** The latest last. */
  readonly files: readonly string[];
  /** The last check, with its outcome. */
  readonly check?: string;
  /** The files that were edited since, and the number of commands that may have changed others. */
  readonly editedSince: readonly string[];
  readonly commandsSince: number;
}

/**
 * A `file` is known as it was last read, with the edits since, and is `doubtful` once a command has named it. A `task` is
 * what the user pointed to.
 */
export type TextKind = "file" | "doubtful" | "task" | "report" | "output";

/** Lines that follow one another in a file or a result. */
export interface Passage {
  readonly kind: TextKind;
  /** Paths, or what was run or asked. */
  readonly subject: string;
  readonly reference?: string;
  readonly text: string;
}

export interface WorkState {
  readonly facts: Facts;
  /** Those of one source stand together. */
  readonly passages: readonly Passage[];
}
