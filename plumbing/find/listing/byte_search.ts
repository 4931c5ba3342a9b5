import { GRAM, Sieve, type Spellings } from "../../secrets/sieve.ts";
import { latin1 } from "../../secrets/unescaped.ts";
import type { Window } from "./window.ts";

/** For a shorter needle, the regular expression alone is faster than a sieve. */
const SHORTEST_SIEVED = 6;

/** Gives the offset of the first match that lies between `from` and `to`, or -1. */
export type Search = (window: Window, from: number, to: number) => number;

const textSearches = new Map<string, Search>();

export function plainNeedle(text: string): Spellings {
  return [[text]];
}

/** Searches for any of these ASCII texts. The search is kept, so they must be of a fixed few. */
export function textSearch(texts: readonly string[]): Search {
  return textSearches.getOrInsertComputed(texts.join("\n"), () => byteSearch(texts.map(plainNeedle)));
}

/** Whether a needle is long enough for a sieve. */
export function isQuick(needle: Spellings): boolean {
  return fewestBytes(needle) >= SHORTEST_SIEVED;
}

/**
 * Searches bytes for any of `needles`, in either case of ASCII letters. The regular expression runs only over what a
 * sieve lets through, which is three times as fast as running it over everything.
 */
export function byteSearch(needles: readonly Spellings[]): Search {
  const pattern = new RegExp(needles.map(patternOf).join("|"), "i");
  const matchIn = (text: string, offset: number): number | undefined => {
    const found = text.search(pattern);
    return found < 0 ? undefined : offset + found;
  };
  if (!needles.every(isQuick)) return (window, from, to) => matchIn(window.text.slice(from, to), from) ?? -1;
  const shortest = Math.min(...needles.map(fewestBytes)), sieve = new Sieve(GRAM, shortest, shortest, true);
  for (const needle of needles) sieve.add(needle);
  return ({ view, bytes }, from, to) =>
    sieve.find(view, from, to, (start, end) => matchIn(latin1(bytes.subarray(start, end)), start)) ?? -1;
}

function patternOf(needle: Spellings): string {
  return needle.map((spellings) => `(?:${spellings.map(RegExp.escape).join("|")})`).join("");
}

function fewestBytes(needle: Spellings): number {
  return needle.reduce((sum, spellings) => sum + Math.min(...spellings.map(({ length }) => length)), 0);
}
