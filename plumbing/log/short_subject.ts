import type { Action } from "./entry.ts";
import { maskedLine } from "./excerpt/masked_line.ts";

const LEAST_SUBJECT = 56;
const LEAST_COMMIT = 90;
const LEAST_PATTERN = 32;
/** A longer command always gets its caption, which is all that a later trim may keep of it. */
const CAPTIONED = 250;

/** An action's subject, at a length that suits an excerpt of `allowance` characters. */
export function shortSubject({ kind, subject, caption }: Action, allowance: number): string {
  if (kind === "read" || kind === "edit") return subject;
  if (kind === "report") return maskedLine(subject, LEAST_SUBJECT);
  if (kind === "search") {
    const length = Math.max(LEAST_PATTERN, Math.floor(allowance / 3));
    return subject.split(", ").map((name) => maskedLine(name, length)).join(", ");
  }
  // A commit's message says more than its output does.
  if (subject.startsWith("git commit")) return maskedLine(subject, Math.max(LEAST_COMMIT, Math.floor(allowance * 3)));
  const length = Math.max(LEAST_SUBJECT, Math.floor(allowance * 0.7));
  if (kind !== "run" || !caption || subject.length <= Math.min(length * 1.5, CAPTIONED)) {
    return maskedLine(subject, length);
  }
  // The start of a long command says less than the model's own words for it.
  return maskedLine(caption.length + LEAST_SUBJECT > length ? `# ${caption}` : `# ${caption}: ${subject}`, length + 20);
}

/** A line of an excerpt without an end that only repeats the subject, as git's report of a commit does. */
export function withoutEcho(subject: string, line: string): string {
  const [, label, rest] = /^(\[[^\]]+\]) (.{20,})$/.exec(line) ?? [];
  return rest && subject.includes(rest) ? label : line;
}
