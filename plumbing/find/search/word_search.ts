import { byteText, type Search } from "../listing/line_reader.ts";

/** More letters would hardly narrow the search, and could take more bytes than `LineReader.find` allows. */
const MAX_LETTERS = 20;
const GRAM = 4;
/** With shorter strides, the regular expression alone is faster. */
const MIN_STRIDE = 3;

/** A word as the spellings of each of its letters. */
type Letters = readonly (readonly string[])[];

/** What folds to these, apart from their upper case. */
const ALSO_WRITTEN: Readonly<Record<string, readonly string[]>> = {
  i: ["İ", "ı"],
  s: ["ß", "ẞ"],
  ss: ["ß", "ẞ"],
  σ: ["ς"],
  μ: ["µ"],
};

/**
 * Searches the bytes of JSON for the start of any of some folded words. It misses no string that holds one, and also finds
 * some that do not, so it only says which lines are worth decoding.
 *
 * An occurrence has at least `shortest` bytes, so four bytes that are sampled every `shortest - 3` fall inside it once.
 * A table holds every four bytes that an occurrence can have, and the regular expression runs only around those. That
 * is three times as fast as running it over everything.
 */
export function wordSearch(...words: readonly string[]): Search {
  const spelt = words.map((word) => spellingsOf(word).slice(0, MAX_LETTERS));
  const pattern = new RegExp(spelt.map(patternOf).join("|"), "i");
  const shortest = Math.min(...spelt.map((letters) => byteCount(letters, Math.min)));
  const longest = Math.max(...spelt.map((letters) => byteCount(letters, Math.max)));
  const between = (text: string, from: number, to?: number): number => {
    const at = text.slice(from, to).search(pattern);
    return at < 0 ? at : from + at;
  };
  const stride = shortest - GRAM + 1;
  if (stride < MIN_STRIDE) return (text, _bytes, from) => between(text, from);
  const table = new Uint8Array(1 << 18);
  for (const letters of spelt) addGrams(table, letters);
  return (text, bytes, from) => {
    for (let at = from; (at = nextSample(table, bytes, at, text.length, stride)) >= 0; at += stride) {
      const found = between(text, Math.max(from, at - longest), at + longest);
      if (found >= 0) return found;
    }
    return -1;
  };
}

function patternOf(letters: Letters): string {
  return letters.map((spellings) => `(?:${spellings.map(RegExp.escape).join("|")})`).join("");
}

function byteCount(letters: Letters, pick: (...lengths: number[]) => number): number {
  return letters.reduce((sum, spellings) => sum + pick(...spellings.map(({ length }) => length)), 0);
}

function nextSample(table: Uint8Array, bytes: DataView, from: number, to: number, stride: number): number {
  for (let at = from; at <= to - GRAM; at += stride) if (table[slotOf(bytes.getInt32(at, true))]) return at;
  return -1;
}

/** The same for either case of an ASCII letter. */
function slotOf(gram: number): number {
  return Math.imul(gram | 0x20202020, 0x9e3779b1) >>> 14;
}

function addGrams(table: Uint8Array, letters: Letters): void {
  let endings = [""];
  for (const spellings of letters) {
    const runs = endings.flatMap((ending) => spellings.map((spelling) => ending + spelling));
    for (const run of runs) {
      for (let at = 0, gram = 0; at < run.length; at++) {
        gram = gram >>> 8 | run.charCodeAt(at) << 24;
        if (at >= GRAM - 1) table[slotOf(gram)] = 1;
      }
    }
    endings = [...new Set(runs.map((run) => run.slice(1 - GRAM)))];
  }
}

/**
 * For each letter of a folded word, the bytes that can stand for it in a JSON string, read as Latin-1: in any case, with
 * its accents in either encoding, and escaped in any way, also inside JSON that is itself in a string.
 */
function spellingsOf(word: string): Letters {
  return word.match(/ss|./gsu)!.map((letter) => {
    const forms = [letter, letter.toUpperCase(), ...ALSO_WRITTEN[letter] ?? []];
    const written = forms.flatMap((form) => [form, form.normalize("NFD")]).flatMap(escapings);
    const nested = written.flatMap((text) => [text, quoted(text)]);
    return [...new Set(nested.map((text) => byteText(new TextEncoder().encode(text))))];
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
