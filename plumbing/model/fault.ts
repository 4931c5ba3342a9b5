import type { Place } from "./session.ts";

/** An error breaks or shortens a resume. A warning is something that the client copes with. */
export type Severity = "error" | "warning";

/** What a kind of fault does to a resume, and what `repair` does about it. */
interface FaultKind {
  readonly effect: string;
  readonly remedy: string;
  /** By default `repair` mends an error, and a warning if it is asked to. */
  readonly mended?: "always" | "never";
}

const REFUSED = "The API refuses every prompt.";
const MAYBE_REFUSED = "The API may refuse every prompt.";
const RECALLABLE = "Replace it by a reference, from which it can be recalled.";
const LOST = "The history before it is silently left out.";

/** Every kind of fault, by its code. */
export const FAULT_KINDS = {
  "unreadable-line": { effect: "The line is skipped, or the resume fails.", remedy: "Leave out what cannot be read." },
  "split-record": { effect: "The record is skipped, or the resume fails.", remedy: "Give it one line of its own." },
  "missing-header": { effect: "The resume fails.", remedy: "Start the file with a header." },
  "wrong-id": { effect: "The resume fails.", remedy: "Give the file and its header one id." },
  "unanswered-call": { effect: `${REFUSED} Newer clients cover it up.`, remedy: "Answer the call with an error." },
  "orphan-result": { effect: `${REFUSED} Newer clients cover it up.`, remedy: "Drop the result." },
  "misplaced-result": { effect: `${REFUSED} Or the result is lost.`, remedy: "Move the result to its call." },
  "repeated-call": {
    effect: `${REFUSED} Or the later call and its result are lost.`,
    remedy: "Give the call an id of its own, or keep it once if it was written twice.",
  },
  "repeated-result": { effect: `${REFUSED} Or the later result is lost.`, remedy: "Keep one result." },
  "server-tool": { effect: `${REFUSED} Newer clients cover it up.`, remedy: "Drop the call, and any result." },
  "bad-call-id": { effect: REFUSED, remedy: "Give the call and its result a valid id." },
  "bad-tool-name": { effect: REFUSED, remedy: "Give the call a valid name." },
  "bad-arguments": { effect: `${REFUSED} Or the call is lost.`, remedy: "Put the arguments into an object." },
  "unparsed-arguments": {
    effect: "Some providers refuse every prompt.",
    remedy: "Put the arguments into an object.",
    mended: "always",
  },
  "oversized-call": { effect: REFUSED, remedy: "Fold the step into a log, from which it can be recalled." },
  "bad-content": { effect: "The line is silently left out.", remedy: "Put the text into a list of blocks." },
  "bad-item-id": { effect: REFUSED, remedy: "Leave the id out." },
  "unknown-field": { effect: MAYBE_REFUSED, remedy: "Leave the field out." },
  "unknown-block": { effect: MAYBE_REFUSED, remedy: "Drop the block." },
  "missing-parent": { effect: LOST, remedy: "Link the line to the one before it." },
  "null-parent": { effect: LOST, remedy: "Link the line to the one before it." },
  "parent-cycle": { effect: LOST, remedy: "Link the line to the one before it." },
  "leaf-behind": { effect: "The latest messages are left out.", remedy: "Resume from the last message." },
  "hidden-branch": { effect: "The longer branch is left out.", remedy: "Put the shorter branch after the longer one." },
  "missing-kept-line": {
    effect: "The messages that a compaction kept are silently left out.",
    remedy: "Point the compaction at those that exist.",
  },
  "assistant-first": { effect: REFUSED, remedy: "Open the conversation with a note." },
  "empty-content": { effect: REFUSED, remedy: "Drop the empty block." },
  "empty-error": { effect: REFUSED, remedy: "Give the result a text." },
  "lone-surrogate": { effect: `${REFUSED} Or the line is skipped.`, remedy: "Replace the half character." },
  "bad-signature": { effect: REFUSED, remedy: "Drop the thinking." },
  "scrubbed-thinking": { effect: MAYBE_REFUSED, remedy: "Drop the thinking.", mended: "always" },
  "oversized-image": { effect: REFUSED, remedy: RECALLABLE },
  "oversized-request": {
    effect: REFUSED,
    remedy: "Replace the oldest images and PDFs by references until the request fits.",
  },
  "bad-media": { effect: REFUSED, remedy: RECALLABLE },
  "wrong-media-type": {
    effect: "Claude's API refuses every prompt.",
    remedy: "Declare the type that it has.",
    mended: "always",
  },
  "stale-usage": { effect: "The client compacts at once, or refuses the prompt.", remedy: "Reset the counters." },
  "dangling-thinking": { effect: MAYBE_REFUSED, remedy: "Drop the thinking.", mended: "always" },
  "missing-timestamp": { effect: "The line is silently left out.", remedy: "Give it the time of the line before." },
  "missing-ordinal": { effect: "The resume fails.", remedy: "Number the lines." },
  "missing-provider": { effect: "The resume fails.", remedy: "Name the default provider.", mended: "always" },
  "missing-field": { effect: "The resume fails.", remedy: "Fill in what the line lacks." },
  "missing-base": { effect: "The resume fails.", remedy: "Restore the missing file: pare cannot.", mended: "never" },
  "refused": { effect: REFUSED, remedy: "Mend what the API names, and leave its error out." },
  "refused-block": { effect: REFUSED, remedy: "Replace it by a reference, or drop it if it is thinking or a call." },
  "too-long": {
    effect: REFUSED,
    remedy: "Cut the session down, or resume it with a model that takes more.",
    mended: "never",
  },
  "unexplained-refusal": {
    effect: "The next prompt may be refused too.",
    remedy:
      "pare finds no cause in the session. Check the account and the settings, or cut the turn that the API names.",
    mended: "never",
  },
  "dead-reference": {
    effect: "The session resumes, but its agent cannot get back what was folded there.",
    remedy: "Put the source back, and run `pare gc` to archive it.",
    mended: "never",
  },
} as const satisfies Record<string, FaultKind>;

/** The name of a kind of fault. */
export type FaultCode = keyof typeof FAULT_KINDS;

/** Damage at one message. */
export interface Fault {
  /** Its kind. */
  readonly code: FaultCode;
  /** Whether a resume fails by it. */
  readonly severity: Severity;
  /** The message at which it shows. */
  readonly index: number;
  /** The block of that message, if it is in one. */
  readonly block?: number;
  /** What is wrong here, as a clause in lower case. */
  readonly message: string;
  /** The index of the message that it should follow, if that is the remedy. */
  readonly follows?: number;
}

/** Whether `repair` mends a fault. Unless it is asked for `warnings`, it leaves what the client copes with. */
export function isMended({ code, severity }: Fault, warnings = false): boolean {
  const { mended }: FaultKind = FAULT_KINDS[code];
  return mended === undefined ? warnings || severity === "error" : mended === "always";
}

/** A fault of one block. */
export function faultAt(
  { message: { index }, at }: Place,
  code: FaultCode,
  severity: Severity,
  message: string,
): Fault {
  return { code, severity, index, block: at, message };
}
