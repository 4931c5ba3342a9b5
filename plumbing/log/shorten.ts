import type { LogSize } from "../model/edit.ts";
import {
  type Action,
  type ActionKind,
  type Entry,
  type Line,
  type Narration,
  STILL_RUNNING,
  type Unlisted,
} from "./entry.ts";
import { chooseLines } from "./excerpt/choose_lines.ts";
import { maskedLine } from "./excerpt/masked_line.ts";
import {
  isTrouble,
  scoreChange,
  scoreOutcome,
  scoreOutput,
  scoreProse,
  type Scorer,
  scoreReport,
  scoreSource,
} from "./excerpt/scores.ts";
import { isCheck, isMilestone } from "./shell_command.ts";

/** The characters of excerpt that the latest step gets, unless an edit says otherwise. */
export const DEFAULT_DETAIL = 500;
const LEAST_SUBJECT = 56;
const LEAST_MILESTONE = 90;
/** A longer command always gets its caption, which is all that a later trim may keep of it. */
const CAPTIONED = 250;
const LEAST_PATTERN = 32;
const DOCUMENT = /\.(?:mdx?|txt|rst|adoc)$/;
/** Stands for the output of a check that was run again later, or that says nothing new. */
const NO_ERRORS = "no errors";
const NO_OUTPUT = "no output";
const PROSE_SHARE = 1.5;
const ANSWER_AGE = 8;
const LOOKUP_AGE = 0.4;
const MILESTONE_HALF_AGE = 60;
/** With fewer characters, a command shows only what stands out: one line of many, picked by its place, would mislead. */
const ROOM_FOR_PLAIN_LINES = 150;
/** Lines that start with this many equal characters count as one, since an excerpt may have only the start. */
const LINE_KEY = 100;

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

/** Cuts entries to size. It is given them from the latest to the oldest, and says nothing twice. */
export class Shortener {
  /** The steps that came later. */
  #steps = 0;
  /** The same, with less for each that only looked at files, and more for each closing answer. */
  #age = 0;
  /** The reports and closing answers that came later. Each makes the earlier ones shorter. */
  #reports = 0;
  /** The commands that were run, and the files that were read or changed, later. */
  readonly #later = new Set<string>();
  /** The starts of the lines of later excerpts. */
  readonly #shown = new Set<string>();

  /** With `ages` false, every entry is treated as if it were the only one. */
  constructor(readonly ages = true) {}

  /** Says that a closing answer lies before the entries so far. It tells much of what the steps before it found. */
  passAnswer(): void {
    this.#age += ANSWER_AGE;
    this.#reports += 2;
  }

  shorten(entry: Entry, size: LogSize): Line | Narration | Unlisted {
    const line = this.#lineOf(entry, size);
    if (!this.ages) return line;
    // Only what has a line of its own counts in full, since a later trim can count nothing else in this log's text.
    const own = "excerpt" in line && !isLookup(line.kind) ? Math.min(1, entry.steps) : 0;
    this.#age += own + (entry.steps - own) * LOOKUP_AGE;
    this.#steps += entry.steps;
    return line;
  }

  #lineOf(entry: Entry, { detail = DEFAULT_DETAIL, horizon = Infinity, keep }: LogSize): Line | Narration | Unlisted {
    const age = this.#age, later = this.#steps;
    if (entry.kind === "answer") return keep === 0 ? { kind: "unlisted", steps: 0 } : answerLine(entry);
    if (later >= horizon) return { kind: "unlisted", steps: entry.steps };
    if (entry.kind === "narration" || entry.kind === "unlisted") return entry;
    const { kind, subject, reference, failed, steps } = entry, treatment = TREATMENTS[kind];
    // What was committed or published is asked about long after.
    const lasts = kind === "run" && isMilestone(subject);
    const halfAge = lasts ? MILESTONE_HALF_AGE : treatment.halfAge, crowd = kind === "report" ? this.#reports / 3 : 0;
    const allowance = detail * treatment.weight / (1 + (isLookup(kind) ? later : age) / halfAge) / (1 + crowd);
    const isSuperseded = !lasts && this.#later.has(subject);
    // Why something failed takes one line, and keeps the model from trying it again.
    const least = failed && !isSuperseded ? treatment.least / 3 : treatment.least;
    const { excerpt = [], tally } = allowance < least ? {} : this.#excerpt(entry, allowance, isSuperseded);
    if (this.ages && !failed && kind !== "report") this.#later.add(subject);
    if (this.ages && kind === "report" && excerpt.length) this.#reports++;
    if (!excerpt.length && detail > 0 && !lasts) {
      const isMoot = isSuperseded && (kind === "edit" ? failed : kind !== "read" && !failed);
      const isForgotten = age > treatment.nameAge * Math.max(1, detail / DEFAULT_DETAIL);
      if (isMoot || (isForgotten && !failed)) return { kind: "unlisted", steps, silent: true };
    }
    const short = shortSubject(entry, allowance);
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

  #excerpt({ kind, subject, failed, content }: Action, allowance: number, isSuperseded: boolean): Partial<Line> {
    if (isSuperseded && (isLookup(kind) || (kind === "edit" && failed))) return {};
    const { lines, tally, partial } = content(allowance);
    if (failed || (kind === "run" && lines.some(isTrouble))) {
      return { excerpt: chooseLines(lines, allowance, scoreOutput) };
    }
    if (kind === "edit") {
      // A document is where decisions are kept, and it says less in a line than code does.
      const isProse = DOCUMENT.test(subject), share = this.ages ? shareOf(tally) * (isProse ? PROSE_SHARE : 1) : 1;
      return { tally, excerpt: this.#choose(lines, allowance * share, isProse ? scoreProse : scoreChange) };
    }
    if (kind === "run") {
      const isTight = allowance < ROOM_FOR_PLAIN_LINES * (isMilestone(subject) ? 3 : 1);
      const score = isTight && lines.length > 2 ? scoreOutcome : scoreOutput;
      const excerpt = isSuperseded ? [] : this.#choose(lines, allowance, score);
      if (excerpt.length || (partial && !lines.length) || lines.includes(STILL_RUNNING)) return { excerpt };
      return { excerpt: isCheck(subject) ? [NO_ERRORS] : lines.length || isSuperseded ? [] : [NO_OUTPUT] };
    }
    const excerpt = this.#choose(
      lines,
      allowance,
      kind === "report" ? scoreReport : kind === "other" ? scoreOutput : scoreSource,
    );
    // Some clients deliver a report twice.
    if (kind === "report") this.#remember(lines);
    return { excerpt };
  }

  /** Chooses among the lines that no later excerpt has. */
  #choose(lines: readonly string[], allowance: number, score: Scorer): string[] {
    const chosen = chooseLines(lines.filter((line) => !this.#shown.has(line.slice(0, LINE_KEY))), allowance, score);
    this.#remember(chosen.filter((line) => line !== NO_ERRORS && line !== NO_OUTPUT));
    return chosen;
  }

  #remember(lines: readonly string[]): void {
    if (this.ages) { for (const line of lines) this.#shown.add(line.slice(0, LINE_KEY)); }
  }
}

function isLookup(kind: Entry["kind"]): boolean {
  return kind === "read" || kind === "search";
}

/** An edit's share grows with the number of lines that it adds, and less with those that it removes. */
function shareOf(tally = ""): number {
  const [added, removed] = [/\+(\d+)/, /-(\d+)/].map((count) => Number(count.exec(tally)?.[1] ?? 0));
  return Math.min(3, Math.max(0.8, Math.sqrt((added + removed / 5) / 12)));
}

/** A line without an end that only repeats its command, as a commit's message does. */
function beyond(subject: string, line: string): string {
  const [, label, rest] = /^(\[[^\]]+\]) (.{20,})$/.exec(line) ?? [];
  return rest && subject.includes(rest) ? label : line;
}

function answerLine({ content, ...answer }: Action): Line {
  return { ...answer, excerpt: content(Infinity).lines };
}

function shortSubject({ kind, subject, caption }: Action, allowance: number): string {
  if (kind === "read" || kind === "edit") return subject;
  if (kind === "search") {
    const length = Math.max(LEAST_PATTERN, Math.floor(allowance / 3));
    return subject.split(", ").map((name) => maskedLine(name, length)).join(", ");
  }
  if (kind === "report") return maskedLine(subject, LEAST_SUBJECT);
  const isCommit = subject.startsWith("git commit");
  const length = Math.max(isCommit ? LEAST_MILESTONE : LEAST_SUBJECT, Math.floor(allowance * (isCommit ? 3 : 0.7)));
  // The start of a long command says less than the model's own words for it.
  if (kind !== "run" || !caption || isCommit || subject.length <= Math.min(length * 1.5, CAPTIONED)) {
    return maskedLine(subject, length);
  }
  return maskedLine(caption.length + LEAST_SUBJECT > length ? `# ${caption}` : `# ${caption}: ${subject}`, length + 20);
}
