import { phrasePattern, type Term } from "./query.ts";

/** More occurrences in one text add nothing. */
const MAX_COUNT = 8;
/** What an occurrence is worth as the start of a longer word, and inside one. A whole word is worth 1. */
const [AS_START, INSIDE] = [0.5, 0.01];
/** Occurrences inside other words, such as `rust` in `untrusted`, never come to this strength. Any other has it. */
const AS_WORD = 0.5;
/** What the words are worth in one text, and side by side, beside their worth one by one. */
const [TOGETHER, AS_PHRASE] = [0.5, 1.5];

/** How one text mentions the terms of a query. */
export interface Mention {
  /** For each term: 0 if it is absent, and about 1 for one occurrence. */
  readonly strengths: readonly number[];
  /** How many of the terms it holds. */
  readonly held: number;
  /** How many of those it holds as a word, or as the start of one. */
  readonly asWords: number;
  /** The words stand together, as in the query. */
  readonly exact: boolean;
  /** Where to show it: the whole query, or else its longest term. */
  readonly at: number;
  readonly length: number;
}

/** Gives the mention of some terms in a folded text, or undefined if it holds none. `asTyped` may have more of them. */
export function mentionFinder(terms: readonly Term[], asTyped: readonly Term[]): (text: string) => Mention | undefined {
  const whole = new RegExp(phrasePattern(asTyped.flatMap(({ words }) => words)));
  const patterns = terms.map(({ words }) => new RegExp(phrasePattern(words), "g"));
  const longestFirst = patterns.toSorted((a, b) => b.source.length - a.source.length);
  return (text) => {
    const strengths = patterns.map((pattern) => strengthOf(pattern, text)), held = strengths.filter(Boolean).length;
    if (!held) return undefined;
    const asWords = strengths.filter((strength) => strength >= AS_WORD).length;
    const together = held === terms.length ? whole.exec(text) : null;
    const shown = together ?? firstMatch(longestFirst.find((pattern) => firstMatch(pattern, text))!, text)!;
    return { strengths, held, asWords, exact: together !== null, at: shown.index, length: shown[0].length };
  };
}

function firstMatch(pattern: RegExp, text: string): RegExpExecArray | null {
  pattern.lastIndex = 0;
  return pattern.exec(text);
}

function strengthOf(pattern: RegExp, text: string): number {
  let sum = 0, found = firstMatch(pattern, text);
  for (let count = 0; found && count < MAX_COUNT; count++, found = pattern.exec(text)) {
    if (isLetter(text, found.index - 1)) sum += INSIDE;
    else sum += isLetter(text, pattern.lastIndex) ? AS_START : 1;
  }
  return Math.log2(1 + sum);
}

/** Latin letters alone, as many other scripts put no space between words. */
function isLetter(text: string, at: number): boolean {
  const code = text.charCodeAt(at);
  return code >= 0x61 && code <= 0x7a;
}

/** How much a session discusses the words of a query. */
export class Tally {
  /** For each term. */
  readonly counts: number[];
  /** For each term: whether it was mentioned other than inside another word. */
  readonly asWord: boolean[];
  #together = 0;
  #asPhrase = 0;

  constructor(termCount: number) {
    this.counts = Array(termCount).fill(0);
    this.asWord = Array(termCount).fill(false);
  }

  add({ strengths, exact }: Mention, weight: number): void {
    for (const [at, strength] of strengths.entries()) {
      this.counts[at] += weight * strength;
      this.asWord[at] ||= strength >= AS_WORD;
    }
    const weakest = weight * Math.min(...strengths);
    this.#together += weakest;
    if (exact) this.#asPhrase += weakest;
  }

  get hasAll(): boolean {
    return this.counts.every((count) => count > 0);
  }

  /** By logarithms, so that a word which is everywhere does not make up for one that is hardly there. */
  get score(): number {
    const mean = this.counts.reduce((sum, count) => sum + Math.log1p(count), 0) / this.counts.length;
    return mean + TOGETHER * Math.log1p(this.#together) + AS_PHRASE * Math.log1p(this.#asPhrase);
  }
}
