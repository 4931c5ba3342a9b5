import { type Action, type ActionLine, isLookup, REMOVED } from "./entry.ts";
import { chooseLines } from "./excerpt/choose_lines.ts";
import { maskedText } from "./excerpt/masked_line.ts";
import {
  isTrouble,
  scoreChange,
  scoreFailure,
  scoreOutcome,
  scoreOutput,
  scoreProse,
  type Scorer,
  scoreReport,
  scoreSource,
} from "./excerpt/scores.ts";

export const DOCUMENT: RegExp = /\.(?:mdx?|txt|rst|adoc)$/;
/** A document is where decisions are kept, and it says less in a line than code does. */
const PROSE_SHARE = 1.5;
/** With fewer characters, a command shows only what stands out: one line of many, picked by its place, would mislead. */
const ROOM_FOR_PLAIN_LINES = 150;
/** Lines that start with this many equal characters count as one, since an excerpt may have only the start. */
const LINE_KEY = 100;

export type Excerpt = Pick<ActionLine, "excerpt" | "tally" | "isWhole">;

export const NO_EXCERPT: Excerpt = { excerpt: [] };

/** All of an action's result, if that has at most `room` characters. */
export function wholeResult({ kind, isShort, content }: Action, room: number): Excerpt | undefined {
  const whole = isShort && kind !== "edit" && kind !== "read" ? content(room).whole?.join("\n") : undefined;
  if (whole === undefined || whole.length > room || (!whole && kind !== "run" && kind !== "search")) return undefined;
  return { excerpt: whole ? maskedText(whole).split("\n") : [], isWhole: true };
}

/** Chooses each action's excerpt. It is given them from the latest to the oldest, and shows no line twice. */
export class Excerpter {
  /** The starts of the lines of later excerpts. */
  readonly #shown = new Set<string>();

  /** With `compares` false, every action is treated as if it were the only one. */
  constructor(readonly compares: boolean) {}

  /** An action `isSuperseded` if its command was run, or its file read or changed, again later. */
  excerptOf({ kind, subject, outcome, role, content }: Action, allowance: number, isSuperseded: boolean): Excerpt {
    const failed = outcome === "failed";
    if (isSuperseded && (isLookup(kind) || (kind === "edit" && failed))) return NO_EXCERPT;
    if (isSuperseded && kind === "run" && outcome === "succeeded") return NO_EXCERPT;
    const { lines, tally } = content(allowance);
    // A pipe hides a failure from the exit code.
    const hidesFailure = !failed && kind === "run" && outcome !== "succeeded" && lines.some(isTrouble);
    if (failed || hidesFailure) return { excerpt: chooseLines(lines, allowance, scoreFailure) };
    if (kind === "edit") {
      const isProse = DOCUMENT.test(subject), share = this.compares ? shareOf(tally) * (isProse ? PROSE_SHARE : 1) : 1;
      const excerpt = this.#choose(lines, allowance * share, isProse ? scoreProse : scoreChange);
      // Lines that were replaced would, by themselves, look like a removal.
      const misleads = tally?.startsWith("+") && excerpt.every((line) => line.startsWith(REMOVED));
      return misleads ? NO_EXCERPT : { tally, excerpt };
    }
    if (kind === "run") {
      if (isSuperseded) return NO_EXCERPT;
      const isTight = allowance < ROOM_FOR_PLAIN_LINES * (role === "milestone" ? 3 : 1) && lines.length > 2;
      return { excerpt: this.#choose(lines, allowance, isTight ? scoreOutcome : scoreOutput) };
    }
    if (kind !== "report") {
      return { excerpt: this.#choose(lines, allowance, isLookup(kind) ? scoreSource : scoreOutput) };
    }
    const excerpt = this.#choose(lines, allowance, scoreReport);
    // Some clients deliver a report twice.
    this.#remember(lines);
    return { excerpt };
  }

  #remember(lines: readonly string[]): void {
    if (!this.compares) return;
    for (const line of lines) this.#shown.add(line.slice(0, LINE_KEY));
  }

  /** Chooses among the lines that no later excerpt has. */
  #choose(lines: readonly string[], allowance: number, score: Scorer): string[] {
    const chosen = chooseLines(lines.filter((line) => !this.#shown.has(line.slice(0, LINE_KEY))), allowance, score);
    this.#remember(chosen);
    return chosen;
  }
}

/** An edit's share grows with the number of lines that it adds, and less with those that it removes. */
function shareOf(tally = ""): number {
  const [added, removed] = [/\+(\d+)/, /-(\d+)/].map((count) => Number(count.exec(tally)?.[1] ?? 0));
  return Math.min(3, Math.max(0.8, Math.sqrt((added + removed / 5) / 12)));
}
