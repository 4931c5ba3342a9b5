import type { Window } from "./window.ts";

const GRAM = 4;
/** With shorter strides, the regular expression alone is faster. */
const MIN_STRIDE = 3;
const TABLE_BITS = 15;
/** These make four bytes the same for either case of an ASCII letter. */
const CASE_BITS = 0x20202020;

/** Gives the offset of the first match that lies between `from` and `to`, or -1. */
export type Search = (window: Window, from: number, to: number) => number;

/** What to look for, as the ways in which each of its letters can be spelt, in bytes that are read as Latin-1. */
export type BytePattern = readonly (readonly string[])[];

const textSearches = new WeakMap<readonly string[], Search>();

export function plainNeedle(text: string): BytePattern {
  return [[text]];
}

/** Searches for any of these ASCII texts. The search is made once for each list. */
export function textSearch(texts: readonly string[]): Search {
  return textSearches.getOrInsertComputed(texts, () => byteSearch(texts.map(plainNeedle)));
}

/** Whether a needle is long enough to be looked for by samples. */
export function isQuick(needle: BytePattern): boolean {
  return byteCount(needle, Math.min) - GRAM + 1 >= MIN_STRIDE;
}

/**
 * Searches bytes for any of `needles`, in either case of ASCII letters.
 *
 * An occurrence has at least `shortest` bytes, so four bytes that are sampled every `shortest - 3` fall inside it once.
 * A table holds every four bytes that an occurrence can have, and the regular expression runs only around those. That
 * is three times as fast as running it over everything.
 */
export function byteSearch(needles: readonly BytePattern[]): Search {
  const pattern = new RegExp(needles.map(patternOf).join("|"), "i");
  if (!needles.every(isQuick)) {
    return (window, from, to) => {
      const found = window.text.slice(from, to).search(pattern);
      return found < 0 ? -1 : from + found;
    };
  }
  const stride = Math.min(...needles.map((needle) => byteCount(needle, Math.min))) - GRAM + 1;
  const longest = Math.max(...needles.map((needle) => byteCount(needle, Math.max)));
  const table = new Uint8Array(1 << TABLE_BITS);
  const grams = new Set(needles.flatMap(gramsOf));
  for (const gram of grams) table[slotOf(gram)] = 1;
  return (window, from, to) => {
    for (let at = from; (at = nextSample(table, window.view, at, to, stride)) >= 0; at += stride) {
      if (!grams.has(window.view.getInt32(at, true) | CASE_BITS)) continue;
      const start = Math.max(from, at - longest),
        found = window.slice(start, Math.min(to, at + longest)).search(pattern);
      if (found >= 0) return start + found;
    }
    return -1;
  };
}

function patternOf(needle: BytePattern): string {
  return needle.map((spellings) => `(?:${spellings.map(RegExp.escape).join("|")})`).join("");
}

function byteCount(needle: BytePattern, pick: (...lengths: number[]) => number): number {
  return needle.reduce((sum, spellings) => sum + pick(...spellings.map(({ length }) => length)), 0);
}

/** The hot loop of a search. Four samples to a branch, and `| 0` in place of overflow checks, save a third of its time. */
function nextSample(table: Uint8Array, bytes: DataView, from: number, to: number, stride: number): number {
  const isKnown = (offset: number): number => table[slotOf(bytes.getInt32(offset | 0, true))];
  let at = from;
  for (const last = to - GRAM - 3 * stride; at <= last; at = at + 4 * stride | 0) {
    if (isKnown(at) | isKnown(at + stride) | isKnown(at + 2 * stride) | isKnown(at + 3 * stride)) break;
  }
  for (; at <= to - GRAM; at += stride) if (isKnown(at)) return at;
  return -1;
}

function slotOf(gram: number): number {
  return Math.imul(gram | CASE_BITS, 0x9e3779b1) >>> 32 - TABLE_BITS;
}

function gramsOf(needle: BytePattern): number[] {
  const grams: number[] = [];
  let endings = [""];
  for (const spellings of needle) {
    const runs = endings.flatMap((ending) => spellings.map((spelling) => ending + spelling));
    for (const run of runs) {
      for (let at = 0, gram = 0; at < run.length; at++) {
        gram = gram >>> 8 | run.charCodeAt(at) << 24;
        if (at >= GRAM - 1) grams.push(gram | CASE_BITS);
      }
    }
    endings = [...new Set(runs.map((run) => run.slice(1 - GRAM)))];
  }
  return grams;
}
