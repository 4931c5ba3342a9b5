/** More occurrences in one text add nothing. */
const MAX_COUNT = 8;
/** What an occurrence is worth as the start of a longer word, and inside one. A whole word is worth 1. */
const [AS_START, INSIDE] = [0.5, 0.1];
/** What the words are worth in one text, and side by side, beside their worth one by one. */
const [TOGETHER, AS_PHRASE] = [0.5, 1.5];

/** How one text mentions the words of a query. */
export interface Mention {
  /** For each word: 0 if it is absent, and about 1 for one occurrence. */
  readonly strengths: readonly number[];
  /** How many of the words it holds. */
  readonly held: number;
  /** The words stand together, as in the query. */
  readonly exact: boolean;
  /** Where to show it: the phrase, or else the longest word. */
  readonly at: number;
  readonly length: number;
}

/**
 * Gives the mention of some folded words in a folded text, or undefined if it holds none. `asTyped` are the words of the
 * phrase, which may have more.
 */
export function mentionFinder(
  words: readonly string[],
  asTyped: readonly string[],
): (text: string) => Mention | undefined {
  // Names of files and branches join their words.
  const phrase = new RegExp(asTyped.map(RegExp.escape).join("[\\s_-]+"));
  const longestFirst = words.toSorted((a, b) => b.length - a.length);
  return (text) => {
    const strengths = words.map((word) => strengthOf(word, text)), held = strengths.filter(Boolean).length;
    if (!held) return undefined;
    const together = held === words.length ? phrase.exec(text) : null;
    if (together) return { strengths, held, exact: true, at: together.index, length: together[0].length };
    const word = longestFirst.find((word) => text.includes(word))!;
    return { strengths, held, exact: false, at: text.indexOf(word), length: word.length };
  };
}

function strengthOf(word: string, text: string): number {
  let sum = 0;
  for (let at = -1, count = 0; count < MAX_COUNT && (at = text.indexOf(word, at + 1)) >= 0; count++) {
    if (isLetter(text, at - 1)) sum += INSIDE;
    else sum += isLetter(text, at + word.length) ? AS_START : 1;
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
  readonly #ofWord: number[];
  #together = 0;
  #asPhrase = 0;

  constructor(wordCount: number) {
    this.#ofWord = Array(wordCount).fill(0);
  }

  add({ strengths, exact }: Mention, weight: number): void {
    for (const [at, strength] of strengths.entries()) this.#ofWord[at] += weight * strength;
    const weakest = weight * Math.min(...strengths);
    this.#together += weakest;
    if (exact) this.#asPhrase += weakest;
  }

  /** Whether every word is mentioned, here or in `other`. */
  hasAll(other: Tally = this): boolean {
    return this.#ofWord.every((sum, at) => sum > 0 || other.#ofWord[at] > 0);
  }

  /** By logarithms, so that a word which is everywhere does not make up for one that is hardly there. */
  get score(): number {
    const mean = this.#ofWord.reduce((sum, ofWord) => sum + Math.log1p(ofWord), 0) / this.#ofWord.length;
    return mean + TOGETHER * Math.log1p(this.#together) + AS_PHRASE * Math.log1p(this.#asPhrase);
  }
}
