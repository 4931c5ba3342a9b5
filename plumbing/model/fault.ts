/** An error breaks or shortens a resume. A warning is something that the client copes with. */
export type Severity = "error" | "warning";

/** What a kind of fault does to a resume, and what `repair` does about it. */
interface FaultKind {
  readonly effect: string;
  readonly remedy: string;
}

const REFUSED = "The API refuses every prompt.";
const LOST = "The history before it is silently left out.";

export const FAULT_KINDS = {
  "unreadable-line": { effect: "The line is skipped, or the resume fails.", remedy: "Leave out what cannot be read." },
  "unanswered-call": { effect: `${REFUSED} Newer clients cover it up.`, remedy: "Answer the call with an error." },
  "orphan-result": { effect: `${REFUSED} Newer clients cover it up.`, remedy: "Drop the result." },
  "missing-parent": { effect: LOST, remedy: "Link the line to the one before it." },
  "null-parent": { effect: LOST, remedy: "Link the line to the one before it." },
  "parent-cycle": { effect: LOST, remedy: "Link the line to the one before it." },
  "leaf-behind": { effect: "The latest messages are left out.", remedy: "Resume from the last message." },
  "missing-kept-line": {
    effect: "The messages that a compaction kept are silently left out.",
    remedy: "Point the compaction at those that exist.",
  },
  "assistant-first": { effect: REFUSED, remedy: "Open the conversation with a note." },
  "empty-content": { effect: REFUSED, remedy: "Drop the empty block." },
  "empty-error": { effect: REFUSED, remedy: "Give the result a text." },
  "lone-surrogate": { effect: `${REFUSED} Or the line is skipped.`, remedy: "Replace the half character." },
  "bad-signature": { effect: REFUSED, remedy: "Drop the thinking." },
  "oversized-image": { effect: REFUSED, remedy: "Stub the image." },
  "stale-usage": { effect: "The client compacts at once, or refuses the prompt.", remedy: "Reset the counters." },
  "dangling-thinking": { effect: "The API may refuse every prompt.", remedy: "Drop the thinking." },
  "missing-timestamp": { effect: "The line is silently left out.", remedy: "Give it the time of the line before." },
  "missing-ordinal": { effect: "The resume fails.", remedy: "Number the lines." },
  "missing-provider": { effect: "The resume fails.", remedy: "Name the default provider." },
  "missing-field": { effect: "The resume fails.", remedy: "Fill in what the line lacks." },
  "missing-base": { effect: "The resume fails.", remedy: "Restore the missing file: pare cannot." },
} as const satisfies Record<string, FaultKind>;

export type FaultCode = keyof typeof FAULT_KINDS;

/** Damage at one message. */
export interface Fault {
  readonly code: FaultCode;
  readonly severity: Severity;
  readonly index: number;
  readonly block?: number;
  /** What is wrong here, as a clause in lower case. */
  readonly message: string;
}
