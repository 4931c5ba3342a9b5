import type { Spellings } from "../../secrets/sieve.ts";
import { utf8Of } from "../../secrets/unescaped.ts";

/** More letters would hardly narrow the search, and could take more bytes than `LineReader.find` allows. */
const MAX_LETTERS = 20;

/** What folds to these, apart from their upper case. */
const ALSO_WRITTEN: Readonly<Record<string, readonly string[]>> = {
  i: ["İ", "ı"],
  s: ["ß", "ẞ"],
  ss: ["ß", "ẞ"],
  σ: ["ς"],
  μ: ["µ"],
};

/**
 * The start of a folded word, as the bytes that can stand for it in a JSON string: in any case, with its accents in
 * either encoding, and escaped in any way, also inside JSON that is itself in a string. A search for it misses no string
 * that holds the word, and also finds some that do not, so it only says which lines are worth decoding.
 */
export function wordNeedle(word: string): Spellings {
  return word.match(/ss|./gsu)!.slice(0, MAX_LETTERS).map((letter) => {
    const forms = [letter, letter.toUpperCase(), ...ALSO_WRITTEN[letter] ?? []];
    const written = forms.flatMap((form) => [form, form.normalize("NFD")]).flatMap(escapings);
    const nested = written.flatMap((text) => [text, quoted(text)]);
    return [...new Set(nested)].map(utf8Of);
  });
}

function escapings(text: string): string[] {
  const usual = quoted(text);
  return [usual, usual.replace("/", "\\/"), usual.replace(/[^ -~]/g, escaped), text.replace(/[^]/g, escaped)];
}

function quoted(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

function escaped(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
