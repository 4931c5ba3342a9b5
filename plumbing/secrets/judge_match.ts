import { isAlphanumeric } from "./follow_needle.ts";
import type { Needle } from "./needles.ts";
import type { Span } from "./spans.ts";

/** A shorter piece of a secret could be chance. */
export const SHORTEST_PIECE = 11;
/** So many of a secret's telling characters are its own wherever they stand. */
const TELLING_PIECE = 12;
/** So many are worth a word, if they are half of all. */
export const DOUBTFUL_PIECE = 8;

const ELLIPSIS = String.raw`\xe2\x80\xa6|\.\.\.`;
const CUT_AFTER = new RegExp(String.raw`^(?: ?(?:${ELLIPSIS})|\s?\[(?:pare |truncated)| \xc2\xb7 )`);
const CUT_BEFORE = new RegExp(`(?:${ELLIPSIS}) ?$`);
const END_AFTER = /^(?:["\r\n]|$)/;
const END_BEFORE = /(?:["\b\f\n\r\t]|^)$/;

/**
 * What it means that a span of `text` matches a span of the needle. A piece is the secret's if it was cut off
 * or if it is too random to be anything else and stands by itself.
 */
export function judgeMatch(
  text: string,
  [start, end]: Span,
  needle: Needle,
  [from, to]: Span,
): "sure" | "doubtful" | undefined {
  const hasStart = from === 0, hasEnd = to === needle.text.length;
  if (hasStart && hasEnd) return "sure";
  if (to < needle.shortestOpening) return undefined;
  const before = text.slice(Math.max(0, start - 8), start), after = text.slice(end, end + 16);
  const telling = needle.telling[to] - needle.telling[from], isBare = needle.isToken && telling > 0;
  const isCutBefore = hasStart || CUT_BEFORE.test(before) || (isBare && END_BEFORE.test(before));
  const isCutAfter = hasEnd || CUT_AFTER.test(after) || (isBare && END_AFTER.test(after));
  if (to - from >= SHORTEST_PIECE && isCutBefore && isCutAfter) return "sure";
  const standsAlone = (hasStart || !isAlphanumeric(before.at(-1))) && (hasEnd || !isAlphanumeric(after[0]));
  if (telling >= TELLING_PIECE && standsAlone) return "sure";
  return telling >= Math.max(DOUBTFUL_PIECE, needle.telling.at(-1)! / 2) ? "doubtful" : undefined;
}
