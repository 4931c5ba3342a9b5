import type { Span } from "./spans.ts";

const TABLE_BITS = 18;
/** The most bytes that are looked up at once. */
export const GRAM = 4;
const NEAR = 96;

/**
 * Finds the stretches of bytes that may be one of some words, faster than reading each byte.
 *
 * A table holds every `gram` bytes in a row that the words have. The search looks only at every few bytes, close enough
 * that no stretch of `shortest` bytes fits between two looks. A stretch counts if `enough` bytes in and near it are in
 * the table, since one word of a secret may be a common one.
 */
export class Sieve {
  readonly #table = new Uint8Array(1 << TABLE_BITS);
  /** The table may take other bytes for one of these. */
  readonly #grams = new Set<number>();
  /** Shifts out the bytes past a gram. */
  readonly #shift: number;

  constructor(readonly gram: number, readonly shortest: number, readonly enough: number = shortest) {
    this.#shift = 8 * (GRAM - gram);
  }

  /** Adds a word, of which each character may have several spellings. All are bytes, as Latin-1. */
  add(characters: readonly (readonly string[])[]): void {
    // The last bytes of each way to spell the word so far.
    let tails = new Set([0]);
    for (const spellings of characters) {
      const next = new Set<number>();
      for (const tail of tails) {
        for (const spelling of spellings) {
          let bytes = tail << 8;
          for (let at = 0; at < spelling.length; at++) {
            bytes = (bytes >>> 8) | (spelling.charCodeAt(at) << 24);
            const gram = (bytes >>> this.#shift) << this.#shift;
            this.#table[slotOf(gram)] = 1;
            this.#grams.add(gram);
          }
          next.add(bytes >>> 8);
        }
      }
      tails = next;
    }
  }

  /** In order. A gram under four bytes is not seen among the last three. */
  stretches(bytes: Uint8Array): Span[] {
    const found: Span[] = [], table = this.#table, shift = this.#shift, { gram, shortest } = this;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const stride = shortest - gram + 1, last = bytes.length - GRAM;
    for (let at = 0; (at = nextHit(table, view, at, stride, shift)) <= last; at += stride) {
      let from = at, to = at;
      while (from > 0 && table[slotOf(view.getInt32(from - 1, true) << shift)]) from--;
      while (to < last && table[slotOf(view.getInt32(to + 1, true) << shift)]) to++;
      if (to + gram - from < shortest) continue;
      if (to + gram - from >= this.enough || this.#bytesNear(view, from, to) >= this.enough) {
        found.push([from, to + gram]);
      }
      at = to;
    }
    return found;
  }

  /** A gram that the stretch itself has does not count again. */
  #bytesNear(view: DataView, from: number, to: number): number {
    const gramAt = (at: number): number => view.getInt32(at, true) << this.#shift, own: number[] = [];
    for (let at = from; at <= to; at++) own.push(gramAt(at));
    let count = to + this.gram - from, counted = 0;
    for (let at = Math.max(0, from - NEAR); at <= Math.min(to + NEAR, view.byteLength - GRAM); at++) {
      const gram = gramAt(at);
      if (!this.#table[slotOf(gram)] || !this.#grams.has(gram) || own.includes(gram)) continue;
      count += Math.min(this.gram, at + this.gram - counted);
      counted = at + this.gram;
    }
    return count;
  }
}

/** Nearly all the time goes here, and V8 compiles so small a function best. */
function nextHit(table: Uint8Array, view: DataView, from: number, stride: number, shift: number): number {
  const last = view.byteLength - GRAM;
  let at = from;
  // Four looks at a time share one branch, and the checks that V8 makes in each round of a loop.
  for (const end = last - 3 * stride; at <= end; at += 4 * stride) {
    const hits = table[slotOf(view.getInt32(at, true) << shift)] |
      table[slotOf(view.getInt32(at + stride, true) << shift)] |
      table[slotOf(view.getInt32(at + 2 * stride, true) << shift)] |
      table[slotOf(view.getInt32(at + 3 * stride, true) << shift)];
    if (hits) break;
  }
  while (at <= last && table[slotOf(view.getInt32(at, true) << shift)] === 0) at += stride;
  return at;
}

function slotOf(gram: number): number {
  return Math.imul(gram, 0x9e3779b1) >>> (32 - TABLE_BITS);
}
