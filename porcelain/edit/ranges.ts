import { lostIndexHint, parseCount, usageError } from "../cli/command.ts";

/** Both ends are included. */
export interface Range {
  readonly from: number;
  readonly to: number;
  /** It was written as one number, so it is surely meant. */
  readonly named: boolean;
}

const RANGE = /^@?(\d+)(?:\s*(?:-|\.\.)\s*@?(\d+))?$/;

/** Reads `5-7,9`, `5..7,9` or `@5-7,9`. */
export function parseRanges(text: string): Range[] {
  const parts = text.split(",").map((part) => part.trim()).filter(Boolean);
  if (text.includes("@") && !areIndices(text)) {
    throw usageError(`"${text}" mixes numbers and indices`, "One @ at the start makes them all indices: @5-7,9");
  }
  return parts.map((part) => {
    const [, from, to] = RANGE.exec(part) ?? [];
    if (!from) throw usageError(`"${part}" is not a number or a range`, lostIndexHint("Ranges look like 5-7,9."));
    const range = { from: parseCount(from), to: parseCount(to ?? from), named: to === undefined };
    if (range.from > range.to) throw usageError(`the range "${part}" runs backwards`);
    return range;
  });
}

/** Whether ranges are written as pare prints indices. */
export function areIndices(text: string): boolean {
  return text.trimStart().startsWith("@");
}

/** Writes numbers as `5-7,9`. */
export function formatRanges(numbers: Iterable<number>): string {
  const all = new Set(numbers), sorted = [...all].sort((a, b) => a - b);
  const ends = sorted.filter((number) => !all.has(number + 1));
  return sorted.filter((number) => !all.has(number - 1))
    .map((start, at) => start === ends[at] ? start : `${start}-${ends[at]}`).join(",");
}

/** Writes indices as `@5-7,9`, which every command reads as indices. */
export function formatIndices(indices: Iterable<number>): string {
  return `@${formatRanges(indices)}`;
}
