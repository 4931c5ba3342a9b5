import { PareError } from "../../errors.ts";
import { type ByteSource, readFully } from "../../jsonl/byte_source.ts";
import { type Json, parseObject } from "../../jsonl/json.ts";
import { decodeLine } from "../../jsonl/parse_record.ts";
import { MAX_LINE_BYTES } from "../../jsonl/scan_lines.ts";

const WINDOW_BYTES = 1 << 16;
/** As much of a line as `Reader.traffic` is shown. */
const OPENING_BYTES = 1000;
/** `abridged` keeps this many pieces of a run, which is more than an entry shows of a prompt. */
const [KEPT_PIECES, PIECE_BYTES] = [3, 1 << 13];

// One buffer serves every reader, since each is used up before the next is made.
const buffer = new Uint8Array(WINDOW_BYTES + OPENING_BYTES), view = new DataView(buffer.buffer);

/** Gives the offset of a match from `from` on, or -1. `text` is the start of `bytes`, read as Latin-1. */
export type Search = (text: string, bytes: DataView, from: number) => number;

/** Walks over a source's lines in either direction. It holds one small window, however long the lines are. */
export class LineReader {
  readonly size: number;
  readonly #source: ByteSource;
  /** A source opens its file for each read, which would double the time of a listing. */
  readonly #file?: Deno.FsFile;
  #offset = 0;
  #text = "";

  constructor(source: ByteSource) {
    this.size = source.size;
    this.#source = source;
    this.#file = source.file === undefined ? undefined : Deno.openSync(source.file);
  }

  /** Where the line after the one at `start` starts, or the size. A line that fits in the window is then in it. */
  next(start: number): number {
    const held = this.#holds(start, start + 1) ? this.#text.indexOf("\n", start - this.#offset) : -1;
    if (held >= 0) return this.#offset + held + 1;
    for (let from = start; from < this.size; from += this.#text.length) {
      this.#load(from);
      const found = this.#text.indexOf("\n");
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
      for (let at = from - this.#offset; (at = this.#text.indexOf("\n", at) + 1) && this.#offset + at <= to;) {
        starts.push(this.#offset + at);
      }
    }
    return starts;
  }

  /** The offset of the first match from `from` on, or -1. A match takes no more than 1,000 bytes. */
  find(search: Search, from: number): number {
    while (from < this.size) {
      if (!this.#holds(from, Math.min(this.size, from + OPENING_BYTES + 1))) this.#load(from);
      const found = search(this.#text, view, from - this.#offset), end = this.#offset + this.#text.length;
      if (found >= 0) return this.#offset + found;
      from = end < this.size ? end - OPENING_BYTES : end;
    }
    return -1;
  }

  /** The first bytes of a line, as Latin-1. */
  opening(start: number, end: number): string {
    return this.#slice(start, Math.min(end, start + OPENING_BYTES));
  }

  /** The record on a line, unless that is blank or unreadable. */
  record(start: number, end: number): Json | undefined {
    if (end - start > MAX_LINE_BYTES) return undefined;
    const bytes = this.#holds(start, end)
      ? buffer.subarray(start - this.#offset, end - this.#offset)
      : this.#read(new Uint8Array(end - start), start);
    return parseObject(decodeLine(bytes));
  }

  /** Like `record`, but a long run of plain characters in a string, such as an image, loses its middle. */
  abridged(start: number, end: number): Json | undefined {
    if (end - start <= WINDOW_BYTES || end - start > MAX_LINE_BYTES) return this.record(start, end);
    const kept: Uint8Array[] = [];
    for (let from = start, run = 0; from < end; from += PIECE_BYTES) {
      const to = Math.min(end, from + PIECE_BYTES), piece = this.#slice(from, to);
      // Without these three, a piece lies inside one string and holds no start of an escape.
      run = to === end || piece.includes('"') || piece.includes("\\") || piece.includes(",") ? 0 : run + 1;
      if (run <= KEPT_PIECES) kept.push(buffer.slice(from - this.#offset, to - this.#offset));
    }
    return parseObject(decodeLine(Buffer.concat(kept)));
  }

  [Symbol.dispose](): void {
    this.#file?.close();
  }

  #slice(from: number, to: number): string {
    if (!this.#holds(from, to)) this.#load(from);
    return this.#text.slice(from - this.#offset, to - this.#offset);
  }

  #holds(from: number, to: number): boolean {
    return from >= this.#offset && to <= this.#offset + this.#text.length;
  }

  #load(from: number, to: number = from + buffer.length): void {
    this.#offset = from;
    this.#text = byteText(this.#read(buffer.subarray(0, Math.min(to, this.size) - from), from));
  }

  #read(into: Uint8Array, offset: number): Uint8Array {
    if (!this.#file) this.#source.read(into, offset);
    else if (!readFully(this.#file, into, offset)) {
      throw new PareError("source-changed", `${this.#source.file} was cut short while it was being read`, "Try again.");
    }
    return into;
  }
}

/**
 * Bytes as a string of one character each, so that offsets stay the same. A string's `indexOf` and regular expressions
 * search many times faster than a typed array can, and the copy costs next to nothing.
 */
export function byteText({ buffer, byteOffset, length }: Uint8Array): string {
  return Buffer.from(buffer, byteOffset, length).toString("latin1");
}
