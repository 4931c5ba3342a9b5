import type { LogSize } from "../model/edit.ts";
import { MILESTONE } from "./command/role_of.ts";
import {
  type Action,
  type ActionKind,
  type ActionLine,
  isLookup,
  isSpeech,
  type LogEntry,
  type LogLine,
} from "./entry.ts";
import { maskedLine } from "./excerpt/masked_line.ts";
import { type Excerpt, Excerpter, NO_EXCERPT, wholeResult } from "./excerpter.ts";
import type { Room } from "./state/choose_passages.ts";

/** The characters of excerpt that the latest step gets, unless an edit says otherwise. */
export const DEFAULT_DETAIL = 500;
/** What a closing answer and a lookup add to the age of the steps before them. Any other step adds 1. */
const [ANSWER_AGE, LOOKUP_AGE] = [8, 0.4];
/** What was committed or published is asked about long after. */
const MILESTONE_HALF_AGE = 60;
/** A report gets half its share once this many others follow it. A closing answer counts as two. */
const HALVING_REPORTS = 3;
/** Whatever the detail, the latest result is shown whole if it has at most so many characters. Older ones must be shorter. */
const SHORT_RESULT = { characters: 500, halfAge: 10, least: 100 };

/** A log without excerpts names steps for this share of the usual ages. */
const LEAST_MEMORY = 0.5;

/** A shorter report only says that its author is there. */
const LEAST_REPORT_TOKENS = 50;
/** The state's share of the room beside the usual excerpts, and its least room, in characters, once enough is folded. */
const [BESIDE_EXCERPTS, LEAST_ROOM] = [0.65, 3000];
/** However long the reports are, the code at hand has the rest. */
const MOST_FOR_REPORTS = 0.55;
/** The size of a step that only an older log tells of. */
const USUAL_TOKENS = 200;

interface Treatment {
  /** Its share of the detail. */
  readonly weight: number;
  /** The age, in steps, at which it gets half of that. */
  readonly halfAge: number;
  /** With fewer characters than this it gets no excerpt, and its bodies are not read. */
  readonly least: number;
  /** Past this age it is not even named, unless it failed or has an excerpt. */
  readonly nameAge: number;
  /** The share of its allowance that an excerpt takes, as fitted on published sessions. */
  readonly used: number;
}

/** A file can be read again, and the code at hand closes the log. Only a log with room to spare has its outline. */
const LOOKUP: Treatment = { weight: 0.8, halfAge: 8, least: 450, nameAge: 60, used: 0.3 };
const TREATMENTS: Record<Exclude<ActionKind, "prompt" | "answer">, Treatment> = {
  read: { ...LOOKUP, nameAge: 200 },
  search: { ...LOOKUP, least: 200 },
  list: LOOKUP,
  diff: LOOKUP,
  edit: { weight: 1.3, halfAge: 25, least: 60, nameAge: Infinity, used: 0.88 },
  run: { weight: 0.9, halfAge: 20, least: 60, nameAge: 100, used: 0.55 },
  // Findings cannot be looked up again, and often outlast the work that they were for.
  report: { weight: 14, halfAge: 300, least: 80, nameAge: Infinity, used: 1.2 },
  other: { weight: 0.7, halfAge: 20, least: 80, nameAge: 100, used: 0.3 },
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
  #room = 0;
  #leastRoom = 0;
  #reportsRoom = 0;
  readonly #excerpter: Excerpter;

  /** With `ages` false, every entry is treated as if it were the only one. */
  constructor(readonly ages = true) {
    this.#excerpter = new Excerpter(ages);
  }

  /**
   * The characters, up to `most`, that the state may spend on passages. Logs without excerpts leave it the room that
   * those would have taken, so that a record beside a summary is no larger than one alone was. With excerpts it gets a
   * part of that. Reports get the share that their own excerpts have left.
   */
  roomWithin(most: number): Room {
    const left = Math.max(this.#room, this.#leastRoom), total = Math.min(left, most);
    return { total, reports: total * Math.min(MOST_FOR_REPORTS, this.#reportsRoom / (left || 1)) };
  }

  /** Says that a closing answer lies before the entries so far. It tells much of what the steps before it found. */
  passAnswer(): void {
    this.#age += ANSWER_AGE;
    this.#reports += 2;
  }

  /** Whether the next step is only counted, whatever it did. */
  isPastHorizon({ horizon = Infinity }: LogSize): boolean {
    return this.#steps >= horizon;
  }

  /** Whether the next step is only counted if it is of this kind, and neither failed nor was a milestone. */
  isPastNaming(kind: "read" | "run", { detail = DEFAULT_DETAIL }: LogSize): boolean {
    return this.#isPastNameAge(kind, detail) && this.#allowance(kind, detail) < TREATMENTS[kind].least;
  }

  /** With more detail, a step is named for longer. */
  #isPastNameAge(kind: keyof typeof TREATMENTS, detail: number): boolean {
    return this.#age > TREATMENTS[kind].nameAge * Math.max(LEAST_MEMORY, detail / DEFAULT_DETAIL);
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

  #lineOf(entry: LogEntry, size: LogSize): LogLine {
    if (isSpeech(entry.kind)) {
      // Only an older log has a speech without a `keep`.
      const isGone = size.keep === 0 || (size.keep === undefined && this.isPastHorizon(size));
      return isGone ? { kind: "unlisted", steps: 0, speeches: 1 } : lineOf(entry as Action, NO_EXCERPT, Infinity);
    }
    if (entry.kind === "unlisted") return this.isPastHorizon(size) ? { ...entry, silent: false } : entry;
    if (this.isPastHorizon(size)) return { kind: "unlisted", steps: entry.steps };
    return entry.kind === "narration" ? entry : this.#actionLine(entry, entry.kind, size.detail ?? DEFAULT_DETAIL);
  }

  #actionLine(action: Action, kind: keyof typeof TREATMENTS, detail: number): LogLine {
    const { subject, outcome, role, steps } = action, { least } = TREATMENTS[kind];
    const failed = outcome === "failed", lasts = role === "milestone" || outcome === "background";
    const allowance = this.#allowance(kind, detail, role === "milestone" ? MILESTONE_HALF_AGE : undefined);
    const isSuperseded = !lasts && this.#later.has(subject);
    this.#addRoom(action, kind, detail);
    // Why something failed takes one line, and keeps the model from trying it again.
    const hasRoom = allowance >= (failed && !isSuperseded ? least / 3 : least);
    const excerpt = (isSuperseded ? undefined : this.#whole(action, hasRoom ? allowance : 0)) ??
      (hasRoom ? this.#excerpter.excerptOf(action, allowance, isSuperseded) : NO_EXCERPT);
    if (this.ages && !failed && outcome !== "unanswered" && kind !== "report") this.#later.add(subject);
    if (this.ages && kind === "report" && (action.tokens ?? Infinity) > LEAST_REPORT_TOKENS) this.#reports++;
    if (!excerpt.excerpt.length && !lasts) {
      const isMoot = isSuperseded && (kind === "edit" ? failed : kind !== "read" && !failed);
      const isForgotten = !failed && this.#isPastNameAge(kind, detail);
      if (isMoot || isForgotten) return { kind: "unlisted", steps, silent: true };
    }
    return lineOf(action, excerpt, allowance);
  }

  #addRoom({ tokens }: Action, kind: keyof typeof TREATMENTS, detail: number): void {
    const { least, used } = TREATMENTS[kind], level = detail / DEFAULT_DETAIL;
    const usual = this.#allowance(kind, DEFAULT_DETAIL), size = tokens ?? (kind === "report" ? usual : USUAL_TOKENS);
    const beside = kind === "report" ? BESIDE_EXCERPTS / 2 : BESIDE_EXCERPTS;
    const share = level > 1 ? beside * level : 1 - (1 - beside) * level;
    const room = usual >= Math.min(least, 150) ? Math.min(usual, 2 * size) * used * share : 0;
    this.#room += room;
    if (kind === "report" && !detail) this.#reportsRoom += room;
    this.#leastRoom = Math.min(LEAST_ROOM * (level ? BESIDE_EXCERPTS : 1), this.#leastRoom + 2 * size);
  }

  #whole(action: Action, allowance: number): Excerpt | undefined {
    const own = SHORT_RESULT.characters / (1 + this.#age / SHORT_RESULT.halfAge);
    const room = Math.max(allowance, own < SHORT_RESULT.least ? 0 : own);
    return room ? wholeResult(action, room) : undefined;
  }

  #allowance(kind: keyof typeof TREATMENTS, detail: number, halfAge = TREATMENTS[kind].halfAge): number {
    const age = isLookup(kind) ? this.#steps : this.#age, reports = kind === "report" ? this.#reports : 0;
    return detail * TREATMENTS[kind].weight / (1 + age / halfAge) / (1 + reports / HALVING_REPORTS);
  }
}

export function lineOf(action: Action, { excerpt, tally, isWhole }: Excerpt, allowance: number): ActionLine {
  const { kind, reference, outcome, role, task, steps } = action;
  const subject = shortSubject(action, allowance);
  return { kind, subject, reference, outcome, role, task, steps, tally, excerpt, isWhole };
}

const LEAST_SUBJECT = 56;
const LEAST_COMMIT = 90;
const LEAST_PATTERN = 32;
/** A longer command always gets its caption, which is all that a later trim may keep of it. */
const CAPTIONED = 250;

/** An action's subject, at a length that suits an excerpt of `allowance` characters. */
function shortSubject({ kind, subject, caption, role }: Action, allowance: number): string {
  if (kind === "read" || kind === "edit" || isSpeech(kind)) return subject;
  if (kind === "report") return maskedLine(subject, LEAST_SUBJECT);
  if (isLookup(kind)) {
    const length = Math.max(kind === "search" ? LEAST_PATTERN : LEAST_SUBJECT, Math.floor(allowance / 3));
    return subject.split(", ").map((name) => maskedLine(name, length)).join(", ");
  }
  // A commit's message says more than its output does.
  if (subject.startsWith("git commit")) return maskedLine(subject, Math.max(LEAST_COMMIT, Math.floor(allowance * 3)));
  const length = Math.max(LEAST_SUBJECT, Math.floor(allowance * 0.7));
  if (subject.length <= length || subject.startsWith("# ")) return maskedLine(subject, length + 20);
  // The start of a long command says less than the model's own words for it, or than the part that leaves something.
  if (kind === "run" && caption && subject.length > Math.min(length * 1.5, CAPTIONED)) {
    const hasRoomForBoth = caption.length + LEAST_SUBJECT <= length;
    return maskedLine(hasRoomForBoth ? `# ${caption}: ${subject}` : `# ${caption}`, length + 20);
  }
  const start = role === "milestone" ? subject.search(MILESTONE) : 0;
  if (start < length / 2) return maskedLine(subject, length);
  return `${maskedLine(subject, LEAST_PATTERN)} ${maskedLine(subject.slice(start), Math.max(length, LEAST_COMMIT))}`;
}
