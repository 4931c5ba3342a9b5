import { PareError } from "../../errors.ts";
import { type ByteSource, readFully } from "../../jsonl/byte_source.ts";
import { type Json, parseObject } from "../../jsonl/json.ts";
import { decodeLine } from "../../jsonl/parse_record.ts";
import { MAX_LINE_BYTES } from "../../jsonl/scan_lines.ts";

const WINDOW_BYTES = 1 << 16;
/** As much of a line as `Format.traffic` is shown. */
const OPENING_BYTES = 1000;
/** `abridged` keeps this many pieces of a run, which is more than an entry shows of a prompt. */
const [KEPT_PIECES, PIECE_BYTES] = [3, 1 << 13];

const BLANK = /^(?:\xef\xbb\xbf)?[ \t\r\n]*$/;

export interface Line {
  readonly index: number;
  readonly start: number;
  readonly end: number;
}

/** A reader's memory. Readers that work one after another can share it, which spares each an allocation. */
export class Window {
  readonly bytes: Uint8Array = new Uint8Array(WINDOW_BYTES + OPENING_BYTES);
  readonly view: DataView = new DataView(this.bytes.buffer);
  readonly #buffer = Buffer.from(this.bytes.buffer);

  /** The first `length` bytes as `byteText` gives them. */
  text(length: number): string {
    return this.#buffer.toString("latin1", 0, length);
  }
}

/** Gives the offset of a match from `from` on, or -1. `text` is the start of `bytes`, read as Latin-1. */
export type Search = (text: string, bytes: DataView, from: number) => number;

/** Walks over a source's lines in either direction. It holds one small window, however long the lines are. */
export class LineReader {
  readonly size: number;
  readonly #source: ByteSource;
  /** A source opens its file for each read, which would double the time of a listing. */
  readonly #file?: Deno.FsFile;
  readonly #window: Window;
  #offset = 0;
  #text = "";

  constructor(source: ByteSource, window: Window = new Window()) {
    this.#window = window;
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
      const found = search(this.#text, this.#window.view, from - this.#offset), end = this.#offset + this.#text.length;
      if (found >= 0) return this.#offset + found;
      from = end < this.size ? end - OPENING_BYTES : end;
    }
    return -1;
  }

  /** The lines in which `search` finds something, each with its index among those that are not blank, from `start` on. */
  *linesWith(search: Search, start = 0): Generator<Line> {
    for (let index = 0, hit; (hit = this.find(search, start)) >= 0; index++) {
      let end = this.next(start);
      while (end <= hit) {
        if (!BLANK.test(this.opening(start, end))) index++;
        start = end;
        end = this.next(start);
      }
      yield { index, start, end };
      start = end;
    }
  }

  /** The first bytes of a line, as Latin-1. */
  opening(start: number, end: number, length: number = OPENING_BYTES): string {
    return this.#slice(start, Math.min(end, start + length));
  }

  /** The record on a line, unless that is blank or unreadable. */
  record(start: number, end: number): Json | undefined {
    if (end - start > MAX_LINE_BYTES) return undefined;
    const bytes = this.#holds(start, end)
      ? this.#window.bytes.subarray(start - this.#offset, end - this.#offset)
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
      if (run <= KEPT_PIECES) kept.push(this.#window.bytes.slice(from - this.#offset, to - this.#offset));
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

  #load(from: number, to: number = from + this.#window.bytes.length): void {
    const length = Math.min(to, this.size) - from;
    this.#read(this.#window.bytes.subarray(0, length), from);
    this.#offset = from;
    this.#text = this.#window.text(length);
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
