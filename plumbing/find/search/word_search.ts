import type { Search } from "../listing/line_reader.ts";
import { spellingsOf } from "./spellings.ts";

/** More letters would hardly narrow the search, and could take more bytes than `LineReader.find` allows. */
const MAX_LETTERS = 20;
const GRAM = 4;
/** With shorter strides, the regular expression alone is faster. */
const MIN_STRIDE = 3;

/**
 * Searches the bytes of JSON for the start of a folded word. It misses no string that holds the word, and also finds
 * some that do not, so it only says which lines are worth decoding.
 *
 * An occurrence has at least `shortest` bytes, so four bytes that are sampled every `shortest - 3` fall inside it once.
 * A table holds every four bytes that an occurrence can have, and the regular expression runs only around those. That
 * is three times as fast as running it over everything.
 */
export function wordSearch(word: string): Search {
  const letters = spellingsOf(word).slice(0, MAX_LETTERS);
  const pattern = new RegExp(letters.map((spellings) => `(?:${spellings.map(RegExp.escape).join("|")})`).join(""), "i");
  const [shortest, longest] = [Math.min, Math.max].map((pick) =>
    letters.reduce((sum, spellings) => sum + pick(...spellings.map(({ length }) => length)), 0)
  );
  const between = (text: string, from: number, to?: number): number => {
    const at = text.slice(from, to).search(pattern);
    return at < 0 ? at : from + at;
  };
  const stride = shortest - GRAM + 1;
  if (stride < MIN_STRIDE) return (text, _bytes, from) => between(text, from);
  const table = gramTable(letters);
  return (text, bytes, from) => {
    for (let at = from; (at = nextSample(table, bytes, at, text.length, stride)) >= 0; at += stride) {
      const found = between(text, Math.max(from, at - longest), at + longest);
      if (found >= 0) return found;
    }
    return -1;
  };
}

function nextSample(table: Uint8Array, bytes: DataView, from: number, to: number, stride: number): number {
  for (let at = from; at <= to - GRAM; at += stride) if (table[slotOf(bytes.getInt32(at, true))]) return at;
  return -1;
}

/** The same for either case of an ASCII letter. */
function slotOf(gram: number): number {
  return Math.imul(gram | 0x20202020, 0x9e3779b1) >>> 14;
}

function gramTable(letters: readonly (readonly string[])[]): Uint8Array {
  const table = new Uint8Array(1 << 18);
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
  return table;
}
