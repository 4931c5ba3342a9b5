import type { LogSize } from "../model/edit.ts";
import type { Action, ActionKind, Entry, Line, Narration, Unlisted } from "./entry.ts";
import { chooseLines } from "./excerpt/choose_lines.ts";
import { maskedLine } from "./excerpt/masked_line.ts";
import {
  isTrouble,
  scoreChange,
  scoreOutput,
  scoreProse,
  type Scorer,
  scoreReport,
  scoreSource,
} from "./excerpt/scores.ts";
import { isMilestone } from "./shell_command.ts";

/** The characters of excerpt that the latest step gets, unless an edit says otherwise. */
export const DEFAULT_DETAIL = 500;
const LEAST_SUBJECT = 56;
const LEAST_PATTERN = 32;
const DOCUMENT = /\.(?:mdx?|txt|rst|adoc)$/;
/** Stands for the output of a command that was run again later, or that says nothing new. */
const NO_ERRORS = "no errors";

interface Treatment {
  /** Its share of the detail. */
  readonly weight: number;
  /** The age, in steps, at which it gets half of that. */
  readonly halfAge: number;
  /** With fewer characters than this it gets no excerpt, and its bodies are not read. */
  readonly least: number;
  readonly score: Scorer;
}

const TREATMENTS: Record<Exclude<ActionKind, "answer">, Treatment> = {
  // A file can be read again, so only the latest reads are worth an excerpt.
  read: { weight: 0.8, halfAge: 8, least: 150, score: scoreSource },
  search: { weight: 0.7, halfAge: 8, least: 150, score: scoreSource },
  edit: { weight: 1, halfAge: 25, least: 40, score: scoreChange },
  run: { weight: 1, halfAge: 20, least: 45, score: scoreOutput },
  report: { weight: 4, halfAge: 60, least: 100, score: scoreReport },
  other: { weight: 0.7, halfAge: 20, least: 80, score: scoreOutput },
};

/** Cuts entries to size. It is given them from the latest to the oldest, and says nothing twice. */
export class Shortener {
  #age = 0;
  /** The commands that were run, and the files that were read or changed, later. */
  readonly #later = new Set<string>();
  /** The lines of later excerpts. */
  readonly #shown = new Set<string>();

  /** With `ages` false, every entry is treated as if it were the only one. */
  constructor(readonly ages = true) {}

  shorten(entry: Entry, { detail = DEFAULT_DETAIL, horizon = Infinity, keep }: LogSize): Line | Narration | Unlisted {
    const age = this.#age;
    if (this.ages) this.#age += entry.steps;
    if (entry.kind === "answer") return keep === 0 ? { kind: "unlisted", steps: 0 } : answerLine(entry);
    if (age >= horizon) return { kind: "unlisted", steps: entry.steps };
    if (entry.kind === "narration" || entry.kind === "unlisted") return entry;
    const { kind, subject, reference, failed, steps } = entry, treatment = TREATMENTS[kind];
    // What was committed or published is asked about long after.
    const halfAge = kind === "run" && isMilestone(subject) ? TREATMENTS.report.halfAge : treatment.halfAge;
    const allowance = detail * treatment.weight / (1 + age / halfAge), short = shortSubject(entry, allowance);
    const { excerpt = [], tally } = allowance < treatment.least ? {} : this.#excerpt(entry, allowance, treatment.score);
    if (this.ages && !failed) this.#later.add(subject);
    if (this.ages) excerpt.forEach((line) => this.#shown.add(line));
    return {
      kind,
      subject: short,
      reference,
      failed,
      steps,
      tally,
      excerpt: excerpt.map((line) => beyond(short, line)),
    };
  }

  #excerpt({ kind, subject, failed, content }: Action, allowance: number, score: Scorer): Partial<Line> {
    const isSuperseded = this.#later.has(subject);
    if (isSuperseded && (kind === "read" || kind === "search" || (kind === "edit" && failed))) return {};
    const { lines, tally } = content(), unshown = lines.filter((line) => !this.#shown.has(line));
    if (kind === "edit" && !failed) {
      const share = this.ages ? shareOf(tally) : 1;
      return { tally, excerpt: chooseLines(unshown, allowance * share, DOCUMENT.test(subject) ? scoreProse : score) };
    }
    if (failed || (kind === "run" && lines.some(isTrouble))) {
      return { excerpt: chooseLines(lines, allowance, scoreOutput) };
    }
    const excerpt = isSuperseded && kind === "run" && !isMilestone(subject)
      ? []
      : chooseLines(unshown, allowance, score);
    return { excerpt: excerpt.length || kind !== "run" ? excerpt : [NO_ERRORS] };
  }
}

/** An edit's share grows with the number of lines that it adds, and less with those that it removes. */
function shareOf(tally = ""): number {
  const [added, removed] = [/\+(\d+)/, /-(\d+)/].map((count) => Number(count.exec(tally)?.[1] ?? 0));
  return Math.min(3, Math.max(0.6, Math.sqrt((added + removed / 5) / 12)));
}

/** A line without an end that only repeats its command, as a commit's message does. */
function beyond(subject: string, line: string): string {
  const [, label, rest] = /^(\[[^\]]+\]) (.{20,})$/.exec(line) ?? [];
  return rest && subject.includes(rest) ? label : line;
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
  const length = Math.max(isMilestone(subject) ? 2 * LEAST_SUBJECT : LEAST_SUBJECT, Math.floor(allowance * 0.7));
  // The start of a long command says less than the model's own words for it.
  const isCaptioned = kind === "run" && caption && subject.length > length * 2 && !isMilestone(subject);
  return maskedLine(isCaptioned ? `# ${caption}: ${subject}` : subject, length);
}
