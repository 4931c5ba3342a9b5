import { type Action, type Content, isLookup, STILL_RUNNING } from "./entry.ts";
import { chooseLines } from "./excerpt/choose_lines.ts";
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

const DOCUMENT = /\.(?:mdx?|txt|rst|adoc)$/;
/** Stands for the output of a check that was run again later, or that says nothing new. */
const NO_ERRORS = "no errors";
const NO_OUTPUT = "no output";
/** A document is where decisions are kept, and it says less in a line than code does. */
const PROSE_SHARE = 1.5;
/** With fewer characters, a command shows only what stands out: one line of many, picked by its place, would mislead. */
const ROOM_FOR_PLAIN_LINES = 150;
/** Lines that start with this many equal characters count as one, since an excerpt may have only the start. */
const LINE_KEY = 100;

export interface Excerpt {
  readonly excerpt: readonly string[];
  readonly tally?: string;
}

export const NO_EXCERPT: Excerpt = { excerpt: [] };

/** Chooses each action's excerpt. It is given them from the latest to the oldest, and shows no line twice. */
export class Excerpter {
  /** The starts of the lines of later excerpts. */
  readonly #shown = new Set<string>();

  /** With `compares` false, every action is treated as if it were the only one. */
  constructor(readonly compares: boolean) {}

  /** An action `isSuperseded` if its command was run, or its file read or changed, again later. */
  excerptOf({ kind, subject, failed, content: read }: Action, allowance: number, isSuperseded: boolean): Excerpt {
    if (isSuperseded && (isLookup(kind) || (kind === "edit" && failed))) return NO_EXCERPT;
    const content = read(allowance), { lines } = content;
    if (failed || (kind === "run" && lines.some(isTrouble))) {
      return { excerpt: chooseLines(lines, allowance, scoreOutput) };
    }
    if (kind === "edit") return this.#ofEdit(subject, content, allowance);
    if (kind === "run") return { excerpt: this.#ofSuccess(subject, content, allowance, isSuperseded) };
    if (kind !== "report") {
      return { excerpt: this.#choose(lines, allowance, isLookup(kind) ? scoreSource : scoreOutput) };
    }
    const excerpt = this.#choose(lines, allowance, scoreReport);
    // Some clients deliver a report twice.
    this.#remember(lines);
    return { excerpt };
  }

  #ofEdit(path: string, { lines, tally }: Content, allowance: number): Excerpt {
    const isProse = DOCUMENT.test(path), share = this.compares ? shareOf(tally) * (isProse ? PROSE_SHARE : 1) : 1;
    return { tally, excerpt: this.#choose(lines, allowance * share, isProse ? scoreProse : scoreChange) };
  }

  #ofSuccess(command: string, { lines, partial }: Content, allowance: number, isSuperseded: boolean): string[] {
    const isTight = allowance < ROOM_FOR_PLAIN_LINES * (isMilestone(command) ? 3 : 1) && lines.length > 2;
    const chosen = isSuperseded ? [] : this.#choose(lines, allowance, isTight ? scoreOutcome : scoreOutput);
    const isUnknown = (partial && !lines.length) || lines.includes(STILL_RUNNING);
    if (chosen.length || isUnknown) return chosen;
    if (isCheck(command)) return [NO_ERRORS];
    return lines.length || isSuperseded ? [] : [NO_OUTPUT];
  }

  /** Chooses among the lines that no later excerpt has. */
  #choose(lines: readonly string[], allowance: number, score: Scorer): string[] {
    const chosen = chooseLines(lines.filter((line) => !this.#shown.has(line.slice(0, LINE_KEY))), allowance, score);
    this.#remember(chosen.filter((line) => line !== NO_ERRORS && line !== NO_OUTPUT));
    return chosen;
  }

  #remember(lines: readonly string[]): void {
    if (!this.compares) return;
    for (const line of lines) this.#shown.add(line.slice(0, LINE_KEY));
  }
}

/** An edit's share grows with the number of lines that it adds, and less with those that it removes. */
function shareOf(tally = ""): number {
  const [added, removed] = [/\+(\d+)/, /-(\d+)/].map((count) => Number(count.exec(tally)?.[1] ?? 0));
  return Math.min(3, Math.max(0.8, Math.sqrt((added + removed / 5) / 12)));
}
