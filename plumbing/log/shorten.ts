import type { LogSize } from "../model/edit.ts";
import {
  type Action,
  type ActionKind,
  type ActionLine,
  isLookup,
  type LogEntry,
  type LogLine,
  type Unlisted,
} from "./entry.ts";
import { Excerpter, NO_EXCERPT } from "./excerpter.ts";
import { isMilestone } from "./shell_command.ts";
import { shortSubject, withoutEcho } from "./short_subject.ts";

/** The characters of excerpt that the latest step gets, unless an edit says otherwise. */
export const DEFAULT_DETAIL = 500;
/** What a closing answer and a lookup add to the age of the steps before them. Any other step adds 1. */
const [ANSWER_AGE, LOOKUP_AGE] = [8, 0.4];
/** What was committed or published is asked about long after. */
const MILESTONE_HALF_AGE = 60;
/** A report gets half its share once this many others follow it. A closing answer counts as two. */
const HALVING_REPORTS = 3;

interface Treatment {
  /** Its share of the detail. */
  readonly weight: number;
  /** The age, in steps, at which it gets half of that. */
  readonly halfAge: number;
  /** With fewer characters than this it gets no excerpt, and its bodies are not read. */
  readonly least: number;
  /** Past this age it is not even named, unless it failed or has an excerpt. A bare list names every step. */
  readonly nameAge: number;
}

const TREATMENTS: Record<Exclude<ActionKind, "answer">, Treatment> = {
  // A file can be read again, so only the latest reads are worth an excerpt.
  read: { weight: 0.8, halfAge: 8, least: 150, nameAge: 200 },
  search: { weight: 0.7, halfAge: 8, least: 150, nameAge: 60 },
  edit: { weight: 1.3, halfAge: 25, least: 40, nameAge: Infinity },
  run: { weight: 0.9, halfAge: 20, least: 45, nameAge: 100 },
  // Findings cannot be looked up again, and often outlast the work that they were for.
  report: { weight: 14, halfAge: 300, least: 80, nameAge: Infinity },
  other: { weight: 0.7, halfAge: 20, least: 80, nameAge: 100 },
};

/** Cuts entries to size. It is given them from the latest to the oldest, since each one's age decides. */
export class Shortener {
  /** The steps that came later. */
  #steps = 0;
  /** The same, with less for each that only looked at files, and more for each closing answer. */
  #age = 0;
  /** The reports and closing answers that came later. Each makes the earlier ones shorter. */
  #reports = 0;
  /** The commands that were run, and the files that were read or changed, later. */
  readonly #later = new Set<string>();
  readonly #excerpter: Excerpter;

  /** With `ages` false, every entry is treated as if it were the only one. */
  constructor(readonly ages = true) {
    this.#excerpter = new Excerpter(ages);
  }

  /** Says that a closing answer lies before the entries so far. It tells much of what the steps before it found. */
  passAnswer(): void {
    this.#age += ANSWER_AGE;
    this.#reports += 2;
  }

  shorten(entry: LogEntry, size: LogSize): LogLine {
    const line = this.#lineOf(entry, size);
    if (!this.ages) return line;
    // Only what has a line of its own counts in full, since a later trim can count nothing else in this log's text.
    const own = "excerpt" in line && !isLookup(line.kind) ? Math.min(1, entry.steps) : 0;
    this.#age += own + (entry.steps - own) * LOOKUP_AGE;
    this.#steps += entry.steps;
    return line;
  }

  #lineOf(entry: LogEntry, { detail = DEFAULT_DETAIL, horizon = Infinity, keep }: LogSize): LogLine {
    if (entry.kind === "answer") return keep === 0 ? { kind: "unlisted", steps: 0 } : answerLine(entry);
    if (this.#steps >= horizon) return { kind: "unlisted", steps: entry.steps };
    if (entry.kind === "narration" || entry.kind === "unlisted") return entry;
    return this.#actionLine(entry, TREATMENTS[entry.kind], detail);
  }

  #actionLine(action: Action, treatment: Treatment, detail: number): ActionLine | Unlisted {
    const { kind, reference, failed, steps } = action, lasts = kind === "run" && isMilestone(action.subject);
    const allowance = detail * this.#shareOf(kind, lasts ? { ...treatment, halfAge: MILESTONE_HALF_AGE } : treatment);
    const isSuperseded = !lasts && this.#later.has(action.subject);
    // Why something failed takes one line, and keeps the model from trying it again.
    const least = failed && !isSuperseded ? treatment.least / 3 : treatment.least;
    const { excerpt, tally } = allowance < least
      ? NO_EXCERPT
      : this.#excerpter.excerptOf(action, allowance, isSuperseded);
    if (this.ages && !failed && kind !== "report") this.#later.add(action.subject);
    if (this.ages && kind === "report" && excerpt.length) this.#reports++;
    if (!excerpt.length && detail > 0 && !lasts) {
      const isMoot = isSuperseded && (kind === "edit" ? failed : kind !== "read" && !failed);
      const isForgotten = !failed && this.#age > treatment.nameAge * Math.max(1, detail / DEFAULT_DETAIL);
      if (isMoot || isForgotten) return { kind: "unlisted", steps, silent: true };
    }
    const subject = shortSubject(action, allowance);
    return {
      kind,
      subject,
      reference,
      failed,
      steps,
      tally,
      excerpt: excerpt.map((line) => withoutEcho(subject, line)),
    };
  }

  #shareOf(kind: ActionKind, { weight, halfAge }: Treatment): number {
    const age = isLookup(kind) ? this.#steps : this.#age, reports = kind === "report" ? this.#reports : 0;
    return weight / (1 + age / halfAge) / (1 + reports / HALVING_REPORTS);
  }
}

function answerLine({ content, ...answer }: Action): ActionLine {
  return { ...answer, excerpt: content(Infinity).lines };
}
