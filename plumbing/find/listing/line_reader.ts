import { PareError } from "../../errors.ts";
import { type ByteSource, readFully } from "../../jsonl/byte_source.ts";
import { type Json, parseObject } from "../../jsonl/json.ts";
import { decodeLine } from "../../jsonl/parse_record.ts";
import { MAX_LINE_BYTES } from "../../jsonl/scan_lines.ts";
import type { Listing } from "../../model/listing.ts";
import type { Search } from "./byte_search.ts";
import { GAP_BYTES, OPENING_BYTES, WIDE_BYTES, Window, WINDOW_BYTES } from "./window.ts";

/** `abridged` keeps this many pieces of a run, which is more than an entry shows of a prompt. */
const [KEPT_PIECES, PIECE_BYTES] = [3, 1 << 13];

const BLANK = /^(?:\xef\xbb\xbf)?[ \t\r\n]*$/;

/** The windows of readers that have been disposed of. Taking one over spares a reader its allocation. */
const spareWindows: Window[] = [];

export interface Line {
  readonly start: number;
  readonly end: number;
}

/** Walks over a source's lines in either direction. It holds one small window, however long the lines are. */
export class LineReader {
  readonly size: number;
  readonly #source: ByteSource;
  /** A source opens its file for each read, which would double the time of a listing. */
  readonly #file?: Deno.FsFile;
  readonly #window: Window = spareWindows.pop() ?? new Window();
  #offset = 0;

  constructor(source: ByteSource) {
    this.#window.reset(0);
    this.size = source.size;
    this.#source = source;
    this.#file = source.file === undefined ? undefined : Deno.openSync(source.file);
  }

  /** Where the line after the one at `start` starts, or the size. A line that fits in the window is then in it. */
  next(start: number): number {
    const held = this.#holds(start, start + 1) ? this.#window.text.indexOf("\n", start - this.#offset) : -1;
    if (held >= 0) return this.#offset + held + 1;
    for (let from = start; from < this.size; from += this.#window.length) {
      this.#load(from);
      const found = this.#window.text.indexOf("\n");
      if (found >= 0) return from + found + 1;
    }
    return this.size;
  }

  /** The starts of one or more lines that end at `end`, in order. None is before `floor`, which is a line's start. */
  startsBefore(end: number, floor: number): number[] {
    const starts: number[] = [];
    for (let to = end - 1, from; !starts.length; to = from) {
      if (!this.#holds(Math.max(floor, to - 1), to)) this.#load(Math.max(floor, to - WINDOW_BYTES), to + OPENING_BYTES);
      from = Math.max(floor, this.#offset);
      if (from === floor) starts.push(floor);
      // Forwards, because `lastIndexOf` is ten times slower.
      for (let at = from - this.#offset; (at = this.#window.text.indexOf("\n", at) + 1) && this.#offset + at <= to;) {
        starts.push(this.#offset + at);
      }
    }
    return starts;
  }

  /** The offset of the first match between `from` and `to`, or -1. A match takes no more than 1,000 bytes. */
  find(search: Search, from = 0, to: number = this.size): number {
    while (from < to) {
      if (!this.#holds(from, Math.min(to, from + OPENING_BYTES + 1))) {
        this.#load(from, to - from > WINDOW_BYTES ? Math.min(to, from + WIDE_BYTES + OPENING_BYTES) : undefined);
      }
      const end = Math.min(to, this.#offset + this.#window.length);
      const found = search(this.#window, from - this.#offset, end - this.#offset);
      if (found >= 0) return this.#offset + found;
      from = end < to ? end - OPENING_BYTES : end;
    }
    return -1;
  }

  /** The offsets of the matches between `floor` and `end`, the last first. */
  *findBack(search: Search, end: number, floor: number): Generator<number> {
    for (let to = end; to > floor; to -= WIDE_BYTES) {
      const hits: number[] = [], reach = Math.min(end, to + OPENING_BYTES);
      let hit = this.find(search, Math.max(floor, to - WIDE_BYTES), reach);
      for (; hit >= 0 && hit < to; hit = this.find(search, hit + 1, reach)) hits.push(hit);
      yield* hits.reverse();
    }
  }

  /** The line that holds the byte at `offset`. It starts no earlier than `floor`, which is a line's start. */
  lineAround(offset: number, floor: number): Line {
    const start = this.startsBefore(offset + 1, floor).at(-1)!;
    return { start, end: this.next(start) };
  }

  /** The lines from `start` on in which `search` finds something. */
  *linesWith(search: Search, start = 0): Generator<Line> {
    for (let hit; (hit = this.find(search, start)) >= 0;) {
      const line = this.lineAround(hit, start);
      yield line;
      start = line.end;
    }
  }

  /**
   * The start, the end and the line's index for each stretch that is worth searching. That is each line that is not blank.
   * With a format's `listing` it is those that may hold speech or a name, and a long line is without its images.
   */
  table({ silent, branchAlone }: Listing = {}): number[] {
    const table: number[] = [], branches = new Set<string>();
    for (let start = 0, index = 0, end; start < this.size; start = end) {
      end = this.next(start);
      const opening = this.opening(start, end);
      if (!opening.startsWith("{") && BLANK.test(opening)) continue;
      if (!silent) table.push(start, end, index);
      else if (!silent.test(opening)) {
        const branch = end - start <= WINDOW_BYTES ? branchAlone?.(this.#slice(start, end)) : undefined;
        if (branch === undefined || !branches.has(branch)) this.#addWithoutImages(table, { start, end }, index);
        if (branch !== undefined) branches.add(branch);
      }
      index++;
    }
    return table;
  }

  #addWithoutImages(table: number[], { start, end }: Line, index: number): void {
    let from = start;
    for (let piece = start + PIECE_BYTES; piece + PIECE_BYTES < end; piece += PIECE_BYTES) {
      if (!isBase64(this.#slice(piece, piece + PIECE_BYTES))) continue;
      if (from < piece) table.push(from, piece, index);
      from = piece + PIECE_BYTES;
    }
    table.push(from, end, index);
  }

  /** The lines of such a table in which `search` finds something. Stretches that lie close are read at once. */
  *findIn(table: ArrayLike<number>, search: Search): Generator<Line & { readonly index: number }> {
    for (let at = 0, lineStart = 0; at < table.length; at += 3) {
      const start = table[at], end = table[at + 1], index = table[at + 2];
      if (at === 0 || table[at - 1] !== index) lineStart = start;
      if (!this.#holds(start, end) && end - start <= WIDE_BYTES) {
        let last = at;
        while (table[last + 3] - table[last + 1] <= GAP_BYTES && table[last + 4] - start <= WIDE_BYTES) last += 3;
        this.#load(start, table[last + 1]);
      }
      if (this.find(search, start, end) < 0) continue;
      while (table[at + 5] === index) at += 3;
      yield { start: lineStart, end: table[at + 1], index };
    }
  }

  /** The first bytes of a line, as Latin-1. */
  opening(start: number, end: number): string {
    return this.#slice(start, Math.min(end, start + OPENING_BYTES));
  }

  /** Valid until the next call. */
  bytes(start: number, end: number): Uint8Array {
    if (!this.#holds(start, end)) return this.#read(new Uint8Array(end - start), start);
    return this.#window.bytes.subarray(start - this.#offset, end - this.#offset);
  }

  /** The record on a line, unless that is blank or unreadable. */
  record(start: number, end: number): Json | undefined {
    return end - start > MAX_LINE_BYTES ? undefined : parseObject(decodeLine(this.bytes(start, end)));
  }

  /** Like `record`, but a long run of plain characters in a string, such as an image, loses its middle. */
  abridged(start: number, end: number): Json | undefined {
    if (end - start <= WINDOW_BYTES || end - start > MAX_LINE_BYTES) return this.record(start, end);
    const kept: Uint8Array[] = [];
    for (let from = start, run = 0; from < end; from += PIECE_BYTES) {
      const to = Math.min(end, from + PIECE_BYTES), piece = this.#slice(from, to);
      // Without these three, a piece lies inside one string and holds no start of an escape.
      run = to === end || piece.includes('"') || piece.includes("\\") || piece.includes(",") ? 0 : run + 1;
      if (run <= KEPT_PIECES) kept.push(this.#window.bytes.slice(from - this.#offset, to - this.#offset));
    }
    return parseObject(decodeLine(Buffer.concat(kept)));
  }

  [Symbol.dispose](): void {
    this.#file?.close();
    spareWindows.push(this.#window);
  }

  #holds(from: number, to: number): boolean {
    return from >= this.#offset && to <= this.#offset + this.#window.length;
  }

  #slice(from: number, to: number): string {
    if (!this.#holds(from, to)) this.#load(from);
    return this.#window.slice(from - this.#offset, to - this.#offset);
  }

  #load(from: number, to: number = from + WINDOW_BYTES + OPENING_BYTES): void {
    this.#offset = from;
    this.#read(this.#window.reset(Math.min(to, this.size) - from), from);
  }

  #read(into: Uint8Array, offset: number): Uint8Array {
    if (!this.#file) this.#source.read(into, offset);
    else if (!readFully(this.#file, into, offset)) {
      throw new PareError("source-changed", `${this.#source.file} was cut short while it was being read`, "Try again.");
    }
    return into;
  }
}

/** Decoding tells that many times faster than a regular expression. Spaces and padding would decode to less. */
function isBase64(piece: string): boolean {
  try {
    return !piece.includes(" ") && Uint8Array.fromBase64(piece).length === piece.length * 3 / 4;
  } catch {
    return false;
  }
}
