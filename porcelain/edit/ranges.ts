import { parseCount, usageError } from "../cli/command.ts";

/** Both ends are included. */
export interface Range {
  readonly from: number;
  readonly to: number;
  /** It was written as one number, so it is surely meant. */
  readonly named: boolean;
}

function span(text: string, from: string, to: string | undefined): Range {
  const range = { from: parseCount(from), to: parseCount(to ?? from), named: to === undefined };
  if (range.from > range.to) throw usageError(`the range "${text.trim()}" runs backwards`);
  return range;
}

/** Reads `5-7,9`. */
export function parseRanges(text: string): Range[] {
  const ranges = text.split(",").filter((part) => part.trim()).map((part) => {
    const match = /^\s*(\d+)\s*(?:-\s*(\d+)\s*)?$/.exec(part);
    if (match) return span(part, match[1], match[2]);
    throw usageError(`"${part.trim()}" is not a number or a range`, "Ranges come first: pare cut 5-7,9 [SESSION]");
  });
  if (!ranges.length) throw usageError("no messages are selected", "Ranges look like 5-7,9.");
  return ranges;
}

/** Reads `LO..HI`. */
export function parseIndexRange(text: string): Range {
  const match = /^\s*(\d+)\s*\.\.\s*(\d+)\s*$/.exec(text);
  if (!match) throw usageError(`"${text}" is not a range such as 10..25`);
  return span(text, match[1], match[2]);
}

/** Reads `3,5,7`. */
export function parseIndices(text: string): Range[] {
  return text.split(",").map((part) => part.trim()).filter(Boolean).map((part) => span(part, part, undefined));
}

/** Writes numbers as `5-7,9`. */
export function formatRanges(numbers: Iterable<number>): string {
  const all = new Set(numbers), sorted = [...all].sort((a, b) => a - b);
  const ends = sorted.filter((number) => !all.has(number + 1));
  return sorted.filter((number) => !all.has(number - 1))
    .map((start, at) => start === ends[at] ? start : `${start}-${ends[at]}`).join(",");
}
