import { maskedLine } from "./masked_line.ts";
import type { Scorer } from "./scores.ts";

/** What it costs to set a line apart from the next. */
const SEPARATOR = 3;
const LEAST_WIDTH = 110;
/** A line is cut to fit what is left, unless that is less than this. */
const LEAST_PIECE = 40;

/** The most telling of `lines` that fit in `allowance` characters, in their own order. */
export function chooseLines(lines: readonly string[], allowance: number, score: Scorer): string[] {
  const distinct = [...new Set(lines)], shapes = new Map<string, number>();
  const ranked = distinct.map((line, at) => {
    // The tenth line of a kind teaches less than the first of another.
    const shape = shapeOf(line), alike = shapes.get(shape) ?? 0;
    shapes.set(shape, alike + 1);
    return { line, at, worth: score(line, at, distinct.length) / (1 + alike / 4) };
  }).filter(({ worth }) => worth > 0).sort((a, b) => b.worth - a.worth);
  const width = Math.max(LEAST_WIDTH, allowance / Math.min(ranked.length, 4)),
    chosen: { line: string; at: number }[] = [];
  let left = allowance;
  for (const { line, at } of ranked) {
    if (line.length > left && left < LEAST_PIECE) break;
    const piece = maskedLine(line, Math.floor(Math.min(width, left)));
    chosen.push({ line: piece, at });
    left -= piece.length + SEPARATOR;
  }
  return chosen.sort((a, b) => a.at - b.at).map(({ line }) => line);
}

function shapeOf(line: string): string {
  return line.slice(0, 40).replace(/\d+/g, "0").slice(0, 20);
}
