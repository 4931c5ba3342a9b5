/** Words that only join others, which a person does not recall exactly, and those that make a question of a topic. */
const FILLER = new Set(
  `a about an and as at by for from in into of on or the to versus vs with
  what when where which who why how did do does was were is are has have had it that this there
  i me my our us we you your agree agreed decide decided discuss discussed said talk talked`.split(/\s+/),
);
/** A phrase in straight or curly quotes, or else a word. */
const TERM = /["“„]([^"“”]*[^\s"“”][^"“”]*)["”“](?![\p{L}\p{N}])|\S+/gu;
/** Names of files and branches join their words, and one of them may be quoted or marked. */
const BETWEEN_WORDS = '[\\s_*`"“”-]+';

/** A word or a phrase to look for. */
export interface Term {
  /** Folded. A phrase has several, which must stand together. */
  readonly words: readonly string[];
  /** It was in quotes, so no session will do without it. */
  readonly isQuoted: boolean;
}

/** All the terms of a query, as they were typed. */
export function termsOf(query: string): Term[] {
  return [...foldCase(query).matchAll(TERM)].map(([word, phrase]) => (
    { words: phrase?.trim().split(/\s+/) ?? [word], isQuoted: phrase !== undefined }
  ));
}

/** The terms of a query that tell sessions apart, without the punctuation of a sentence. */
export function keyTermsOf(query: string): Term[] {
  const terms = termsOf(query).map((term) => withWords(term, (word) => word.replace(/(?<=\p{L})[?!,.;:]+$/u, "")));
  const keyTerms = terms.filter(({ words, isQuoted }) => isQuoted || !FILLER.has(words[0]));
  return keyTerms.length ? keyTerms : terms;
}

/** The same as texts. */
export function keywordsOf(query: string): string[] {
  return keyTermsOf(query).map(({ words }) => words.join(" "));
}

/** A word without its English ending, so that `components` also finds `component`. */
export function stemmed(term: Term): Term {
  return withWords(term, (word) => word.replace(/(?<=[a-z]{4})(?:ing|ies|ied|e[sd]?|s)$/, ""));
}

function withWords(term: Term, change: (word: string) => string): Term {
  return term.isQuoted ? term : { ...term, words: term.words.map(change) };
}

/** The source of a regular expression for words that stand together. */
export function phrasePattern(words: readonly string[]): string {
  return words.map(RegExp.escape).join(BETWEEN_WORDS);
}

/** Finds a query's terms in a text, to mark them. */
export function queryPattern(query: string): RegExp {
  const patterns = keyTermsOf(query).flatMap((term) => [term, stemmed(term)]).map(({ words }) => phrasePattern(words));
  return new RegExp(patterns.join("|") || "(?!)", "giu");
}

/** Any character but ASCII, punctuation, arrows, box drawing, dingbats and emoji, for which lower case is enough. */
// deno-lint-ignore no-control-regex
const NEEDS_FOLDING = /[^\x00-\x7f\u2010-\u2027\u2190-\u21ff\u2500-\u27bf\ud83c-\ud83e\udc00-\udfff]/;

/** Text in the form in which searches compare it: the same for any letter case, and however its accents are encoded. */
export function foldCase(text: string): string {
  if (!NEEDS_FOLDING.test(text)) return text.toLowerCase();
  // By way of upper case, so that ß meets SS. Lower case then leaves a dot of İ behind, and a sigma by its position.
  return text.toLowerCase().toUpperCase().toLowerCase().replaceAll("i\u0307", "i").replaceAll("ς", "σ").normalize();
}

/** The offset in `text` that corresponds to `offset` in `foldCase(text)`. */
export function unfoldedOffset(text: string, offset: number): number {
  if (!NEEDS_FOLDING.test(text.slice(0, offset))) return offset;
  let at = 0;
  for (const step of [4096, 64, 1]) {
    for (let length; at < text.length && (length = foldCase(text.slice(at, at + step)).length) <= offset; at += step) {
      offset -= length;
    }
  }
  return at;
}
