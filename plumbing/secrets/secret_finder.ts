import type { ByteSource } from "../jsonl/byte_source.ts";
import { type Needle, needlesOf } from "./needles.ts";
import { latin1, spellingsOf, unescaped } from "./spellings.ts";

/** A secret, or a cut-off piece of one. It never starts or ends inside an escape. */
export interface Occurrence {
  /** The secret's position in the list that the finder was given. */
  readonly secret: number;
  readonly start: number;
  readonly end: number;
}

const GRAM = 4;
const TABLE_BITS = 18;
/** How many characters of a needle lead to it. No needle is shorter. */
const KEY_LENGTH = 6;
/** A shorter piece of a secret could be chance. */
const SHORTEST_PIECE = 11;
/** Enough of the surroundings to show a cut. */
const CONTEXT = 24;
/** It stays in the processor's cache between the read and the search. */
const CHUNK_BYTES = 1 << 18;
const BACKSLASH = 92;

const ELLIPSIS = String.raw`\xe2\x80\xa6|\.\.\.`;
const CUT_AFTER = new RegExp(String.raw`^(?: ?(?:${ELLIPSIS})|\s?\[(?:pare |truncated)| \xc2\xb7 )`);
const CUT_BEFORE = new RegExp(`(?:${ELLIPSIS}) ?$`);
const END_AFTER = /^(?:["\r\n]|$)/;
const END_BEFORE = /(?:["\b\f\n\r\t]|^)$/;

/**
 * Finds given secrets in bytes: in every spelling that JSON gives them, at any depth, and cut off as in a title.
 *
 * A table holds every four bytes that a spelling of a secret can have. The search looks only at every few bytes, close
 * enough that no occurrence fits between two looks, and unescapes only a stretch that is all in the table.
 */
export class SecretFinder {
  /** No occurrence that JSON's writers make has more bytes. */
  readonly #longest: number;
  #buffer?: Uint8Array;
  readonly #table = new Uint8Array(1 << TABLE_BITS);
  readonly #starts = new Map<string, { secret: number; needle: Needle; at: number }[]>();
  readonly #shortest: number;

  constructor(secrets: readonly string[]) {
    const spellings = new Map<string, string[]>();
    let shortest = Infinity, longest = 0;
    for (const [secret, needles] of secrets.map(needlesOf).entries()) {
      for (const needle of needles.filter(({ text }) => text.length >= KEY_LENGTH)) {
        this.#addGrams(needle.source, spellings);
        this.#addStarts(secret, needle);
        shortest = Math.min(shortest, needle.text.length, SHORTEST_PIECE);
        longest = Math.max(longest, needle.source.length);
      }
    }
    this.#shortest = shortest;
    this.#longest = 16 * longest + CONTEXT;
  }

  #addGrams(source: string, known: Map<string, string[]>): void {
    // The last bytes of each way to spell the text so far.
    let tails = new Set([0]);
    for (const character of source) {
      if (!known.has(character)) known.set(character, spellingsOf(character));
      const next = new Set<number>();
      for (const tail of tails) {
        for (const spelling of known.get(character)!) {
          let gram = tail << 8;
          for (let at = 0; at < spelling.length; at++) {
            gram = (gram >>> 8) | (spelling.charCodeAt(at) << 24);
            this.#table[slotOf(gram)] = 1;
          }
          next.add(gram >>> 8);
        }
      }
      tails = next;
    }
  }

  #addStarts(secret: number, needle: Needle): void {
    for (let at = 0; at <= Math.max(0, needle.text.length - SHORTEST_PIECE); at++) {
      const key = needle.text.slice(at, at + KEY_LENGTH);
      if (!this.#starts.has(key)) this.#starts.set(key, []);
      this.#starts.get(key)!.push({ secret, needle, at });
    }
  }

  /** In order. Occurrences of different secrets may overlap. */
  find(bytes: Uint8Array): Occurrence[] {
    const found: Occurrence[] = [], table = this.#table, stride = this.#shortest - GRAM + 1, last = bytes.length - GRAM;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let at = stride - 1; at <= last; at += stride) {
      if (table[slotOf(view.getInt32(at, true))] === 0) continue;
      let from = at, to = at;
      while (from > 0 && table[slotOf(view.getInt32(from - 1, true))]) from--;
      while (to < last && table[slotOf(view.getInt32(to + 1, true))]) to++;
      if (to + GRAM - from < this.#shortest) continue;
      this.#findWithin(bytes, from, to + GRAM, found);
      at = to;
    }
    return found;
  }

  /** The same for any number of bytes, a chunk at a time. */
  findIn(source: ByteSource): Occurrence[] {
    const found: Occurrence[] = [], margin = this.#longest;
    this.#buffer ??= new Uint8Array(CHUNK_BYTES + 2 * margin);
    for (let from = 0; from < source.size; from += CHUNK_BYTES) {
      const base = Math.max(0, from - margin), to = from + CHUNK_BYTES;
      const chunk = this.#buffer.subarray(0, Math.min(source.size, to + margin) - base);
      source.read(chunk, base);
      for (const { secret, start, end } of this.find(chunk)) {
        if (base + start >= from && base + start < to) found.push({ secret, start: base + start, end: base + end });
      }
    }
    return found;
  }

  #findWithin(bytes: Uint8Array, from: number, to: number, found: Occurrence[]): void {
    let base = Math.max(0, from - CONTEXT);
    while (base > 0 && bytes[base - 1] === BACKSLASH) base--;
    const { text, offsets } = unescaped(latin1(bytes.subarray(base, to + CONTEXT)));
    const covered = new Map<number, number>();
    for (let start = 0; start + KEY_LENGTH <= text.length; start++) {
      for (const { secret, needle, at } of this.#starts.get(text.slice(start, start + KEY_LENGTH)) ?? []) {
        let end = start;
        while (end < text.length && text[end] === needle.text[at + end - start]) end++;
        // A character may share its first bytes with another.
        while (isContinuation(text.charCodeAt(end)) && end > start) end--;
        const [first, past] = [base + offsets[start], base + offsets[end]];
        const isNew = past > from && past <= to && end > (covered.get(secret) ?? 0);
        if (!isNew || !isWholeOrCut(text, start, end, needle, at)) continue;
        found.push({ secret, start: first, end: past });
        covered.set(secret, end);
      }
    }
  }
}

function slotOf(gram: number): number {
  return Math.imul(gram, 0x9e3779b1) >>> (32 - TABLE_BITS);
}

function isContinuation(byte: number): boolean {
  return (byte & 0xc0) === 0x80;
}

/** A piece counts only where it was cut off, so that another key with the same start is left alone. */
function isWholeOrCut(text: string, start: number, end: number, needle: Needle, at: number): boolean {
  const hasStart = at === 0, hasEnd = at + end - start === needle.text.length;
  if (hasStart && hasEnd) return true;
  if (end - start < SHORTEST_PIECE || at + end - start < needle.shortestOpening) return false;
  const before = text.slice(Math.max(0, start - 8), start), after = text.slice(end, end + 16);
  const isCutBefore = CUT_BEFORE.test(before) || (needle.isToken && END_BEFORE.test(before));
  const isCutAfter = CUT_AFTER.test(after) || (needle.isToken && END_AFTER.test(after));
  return (hasStart || isCutBefore) && (hasEnd || isCutAfter);
}
