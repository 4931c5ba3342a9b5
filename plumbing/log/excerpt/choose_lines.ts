import { maskedLine } from "./masked_line.ts";
import type { Scorer } from "./scores.ts";

/** What it costs to set a line apart from the next. */
const SEPARATOR = 3;
const LEAST_WIDTH = 120;
const BEST_WIDTH = 160;
/** A line is cut to fit what is left, unless that is less than this. */
const LEAST_PIECE = 60;
/** A line that is worth less than this share of the best is not shown just to fill the room. */
const LEAST_SHARE = 0.3;
/** With this many characters, even such lines are. */
const AMPLE = 1000;

/** The most telling of `lines` that fit in `allowance` characters, in their own order. */
export function chooseLines(lines: readonly string[], allowance: number, score: Scorer): string[] {
  const ranked = rank([...new Set(lines)], score), chosen: Ranked[] = [];
  const width = Math.max(LEAST_WIDTH, allowance / Math.min(ranked.length, allowance < 2 * AMPLE ? 6 : 12));
  const least = allowance < AMPLE ? Math.max((ranked[0]?.worth ?? 0) * LEAST_SHARE, allowance < AMPLE / 4 ? 1 : 0) : 0;
  let left = allowance;
  for (const { line, at, worth } of ranked) {
    if (worth < least || (chosen.length && line.length > left && left < LEAST_PIECE)) break;
    // The best line is of no use in pieces.
    const piece = maskedLine(line, Math.floor(chosen.length ? Math.min(width, left) : Math.max(width, BEST_WIDTH)));
    chosen.push({ line: piece, at, worth });
    left -= piece.length + SEPARATOR;
  }
  return chosen.sort((a, b) => a.at - b.at).map(({ line }) => line);
}

interface Ranked {
  readonly line: string;
  readonly at: number;
  readonly worth: number;
}

/** The best first. The tenth line of a kind teaches less than the first of another. */
function rank(lines: readonly string[], score: Scorer): Ranked[] {
  const scored = lines.map((line, at) => ({ line, at, worth: score(line, at, lines.length) }));
  const counts = new Map<string | number, number>();
  const countEarlier = (key: string | number): number => {
    const count = counts.get(key) ?? 0;
    counts.set(key, count + 1);
    return count;
  };
  return scored.filter(({ worth }) => worth > 0).sort((a, b) => b.worth - a.worth).map(({ line, at, worth }) => {
    const shape = line.slice(0, 40).replace(/(?<!^\D{0,12})\d+/g, "0").slice(0, 16);
    const ofShape = countEarlier(shape), ofWorth = countEarlier(Math.floor(worth / 3));
    return { line, at, worth: worth / (1 + ofShape / 3 + Math.min(1, ofWorth / 12)) };
  }).sort((a, b) => b.worth - a.worth);
}
