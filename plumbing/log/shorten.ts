import type { LogSize } from "../model/edit.ts";
import type { Action, ActionKind, Entry, Line, Narration, Unlisted } from "./entry.ts";
import { chooseLines } from "./excerpt/choose_lines.ts";
import { maskedLine } from "./excerpt/masked_line.ts";
import { scoreChange, scoreOutput, type Scorer, scoreReport, scoreSource } from "./excerpt/scores.ts";
import { isMilestone } from "./shell_command.ts";

/** The characters of excerpt that the latest step gets, unless an edit says otherwise. */
export const DEFAULT_DETAIL = 600;
/** Less than this says nothing. */
const LEAST_EXCERPT = 45;
const LEAST_SUBJECT = 56;
const LEAST_PATTERN = 32;

interface Treatment {
  /** Its share of the detail. */
  readonly weight: number;
  /** The age, in steps, at which it gets half of that. */
  readonly halfAge: number;
  readonly score: Scorer;
}

const TREATMENTS: Record<Exclude<ActionKind, "answer">, Treatment> = {
  // A file can be read again, so only the latest reads are worth an excerpt.
  read: { weight: 0.7, halfAge: 6, score: scoreSource },
  search: { weight: 0.6, halfAge: 6, score: scoreSource },
  edit: { weight: 1, halfAge: 25, score: scoreChange },
  run: { weight: 1, halfAge: 20, score: scoreOutput },
  report: { weight: 3, halfAge: 60, score: scoreReport },
  other: { weight: 0.7, halfAge: 20, score: scoreOutput },
};

/** Cuts entries to size. It is given them from the latest to the oldest, since each one's age decides. */
export class Shortener {
  #age = 0;
  /** The commands that were run again later. */
  readonly #rerun = new Set<string>();

  /** With `ages` false, every entry is treated as the latest. */
  constructor(readonly ages = true) {}

  shorten(entry: Entry, { detail = DEFAULT_DETAIL, horizon = Infinity, keep }: LogSize): Line | Narration | Unlisted {
    const age = this.#age;
    if (this.ages) this.#age += entry.steps;
    if (entry.kind === "answer") return keep === 0 ? { kind: "unlisted", steps: 0 } : answerLine(entry);
    if (age >= horizon) return { kind: "unlisted", steps: entry.steps };
    if (entry.kind === "narration" || entry.kind === "unlisted") return entry;
    const { weight, halfAge, score } = TREATMENTS[entry.kind];
    const allowance = detail * weight * this.#importance(entry) / (1 + age / halfAge);
    const { lines = [], tally } = allowance < LEAST_EXCERPT ? {} : entry.content();
    const { kind, reference, failed, steps } = entry, subject = shortSubject(entry, allowance);
    return { kind, subject, reference, failed, steps, tally, excerpt: chooseLines(lines, allowance, score) };
  }

  #importance({ kind, subject, failed }: Action): number {
    if (kind !== "run") return 1;
    const wasRerun = this.ages && this.#rerun.has(subject);
    this.#rerun.add(subject);
    if (isMilestone(subject)) return 1.5;
    return wasRerun && !failed ? 0.6 : 1;
  }
}

function answerLine({ content, ...answer }: Action): Line {
  return { ...answer, excerpt: content().lines };
}

function shortSubject({ kind, subject, caption }: Action, allowance: number): string {
  if (kind === "read" || kind === "edit") return subject;
  if (kind === "search") {
    const length = Math.max(LEAST_PATTERN, Math.floor(allowance / 3));
    return subject.split(", ").map((name) => maskedLine(name, length)).join(", ");
  }
  const length = Math.max(LEAST_SUBJECT, Math.floor(allowance * 0.6));
  // The start of a long command says less than the model's own words for it.
  const isCaptioned = kind === "run" && caption && subject.length > length * 2 && !isMilestone(subject);
  return maskedLine(isCaptioned ? `# ${caption}: ${subject}` : subject, length);
}
