import type { Span } from "./spans.ts";

const TABLE_BITS = 18;
/** The most bytes that are looked up at once. */
export const GRAM = 4;
const NEAR = 96;
/** These make four bytes the same for either case of an ASCII letter. */
const CASE_BITS = 0x20202020;

/** The characters of a word, each as the ways in which it can be spelt, in bytes that are read as Latin-1. */
export type Spellings = readonly (readonly string[])[];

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
  /** The bits of four bytes that do not count: those past a gram, and perhaps those of letter case. */
  readonly #ignored: number;

  constructor(readonly gram: number, readonly shortest: number, readonly enough: number = shortest, anyCase = false) {
    this.#ignored = (gram < GRAM ? -1 << 8 * gram : 0) | (anyCase ? CASE_BITS : 0);
  }

  add(characters: Spellings): void {
    // The last bytes of each way to spell the word so far.
    let tails = new Set([0]);
    for (const spellings of characters) {
      const next = new Set<number>();
      for (const tail of tails) {
        for (const spelling of spellings) {
          let bytes = tail << 8;
          for (let at = 0; at < spelling.length; at++) {
            bytes = (bytes >>> 8) | (spelling.charCodeAt(at) << 24);
            const gram = (bytes >>> 8 * (GRAM - this.gram)) | this.#ignored;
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
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length), found: Span[] = [];
    this.find(view, 0, bytes.length, (from, to) => void found.push([from, to]));
    return found;
  }

  /** Shows `visit` each stretch between `start` and `end`, until it gives something. */
  find<Found>(
    view: DataView,
    start: number,
    end: number,
    visit: (from: number, to: number) => Found | undefined,
  ): Found | undefined {
    const table = this.#table, ignored = this.#ignored, { gram, shortest } = this;
    const stride = shortest - gram + 1, last = end - GRAM;
    for (let at = start; (at = nextHit(table, view, at, last, stride, ignored)) <= last; at += stride) {
      let from = at, to = at;
      while (from > start && table[slotOf(view.getInt32(from - 1, true) | ignored)]) from--;
      while (to < last && table[slotOf(view.getInt32(to + 1, true) | ignored)]) to++;
      if (to + gram - from < shortest) continue;
      const counts = to + gram - from >= this.enough || this.#bytesNear(view, from, to) >= this.enough;
      const found = counts ? visit(from, to + gram) : undefined;
      if (found !== undefined) return found;
      at = to;
    }
  }

  /** A gram that the stretch itself has does not count again. */
  #bytesNear(view: DataView, from: number, to: number): number {
    const gramAt = (at: number): number => view.getInt32(at, true) | this.#ignored, own: number[] = [];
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
function nextHit(table: Uint8Array, view: DataView, at: number, last: number, stride: number, ignored: number): number {
  const isKnown = (offset: number): number => table[slotOf(view.getInt32(offset | 0, true) | ignored)];
  // Four looks to a branch, and `| 0` in place of overflow checks, save a third of the time.
  for (const end = last - 3 * stride; at <= end; at = at + 4 * stride | 0) {
    if (isKnown(at) | isKnown(at + stride) | isKnown(at + 2 * stride) | isKnown(at + 3 * stride)) break;
  }
  while (at <= last && !isKnown(at)) at += stride;
  return at;
}

function slotOf(gram: number): number {
  return Math.imul(gram, 0x9e3779b1) >>> (32 - TABLE_BITS);
}
