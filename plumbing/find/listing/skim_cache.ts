// A listing of thousands of sessions spends its time finding the few texts that it shows. The cache remembers where in
// its file each of them is, so that the next listing reads only those bytes. It holds numbers alone: a text that is
// masked or removed in a session is nowhere else because of it.

import { readFully } from "../../jsonl/byte_source.ts";
import type { About } from "../../model/session.ts";
import { opening } from "../../model/text.ts";
import { join } from "../../storage/paths.ts";
import { makeStateFolder } from "../../storage/state_folder.ts";
import { stateFolder } from "../../storage/user_folders.ts";
import type { LineReader } from "./line_reader.ts";
import type { Skim } from "./skim.ts";
import type { StampedFile } from "./stamp_files.ts";
import { byteText } from "./window.ts";

/** The number is to be raised whenever a row, or the skim of any file, would come out differently. */
const NAME = "listing-cache-1";
/** Beyond this many, the oldest rows go. They are mostly of files that are gone. */
const MOST_ROWS = 20_000;
/** A text that was put together, such as a slash command and its arguments, lies in several pieces. */
const MOST_PIECES = 6;
const LONGEST_LINE = 1 << 22;
/** Reading over a gap of this many bytes costs less than a second read. */
const GAP_BYTES = 1 << 13;

const TEXTS = ["firstPrompt", "lastPrompt"] as const;
const TIMES = ["started", "lastPromptAt", "lastActive"] as const;
const FACTS = [
  "id",
  "recordedId",
  "cwd",
  "lastCwd",
  "movedTo",
  "branch",
  "title",
  "autoTitle",
  "origin",
  "forkedAt",
] as const;

/**
 * One file's skim. It starts with the numbers at the positions below, and `TIMES` in milliseconds. Then come the ranges
 * of the file to read, and for each of `TEXTS` and `FACTS` its ranges in what was read. A list of ranges is their count,
 * or -1 for no text, and the start and length of each.
 */
export type Row = ArrayLike<number>;
const [LENGTH, PATH, SIZE, MODIFIED, CHANGED, ASKED, SUBAGENT, ACTIVE, FIRST_TIME] = [0, 1, 2, 3, 4, 5, 6, 7, 8];

type Range = [start: number, length: number];

const encoder = new TextEncoder(), decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** The rows of earlier listings. It only saves time, so any failure leaves it empty. */
export class SkimCache {
  readonly #rows = new Map<number, Row>();
  #buffer = new Uint8Array(1 << 16);
  #isChanged = false;

  constructor() {
    try {
      const { buffer } = Deno.readFileSync(join(stateFolder(), NAME)), numbers = new Float64Array(buffer);
      if (numbers[0] !== checksumOf(numbers)) return;
      for (let at = 1; numbers[at + LENGTH] > 0; at += numbers[at + LENGTH]) {
        this.#rows.set(numbers[at + PATH], numbers.subarray(at, at + numbers[at + LENGTH]));
      }
    } catch { /* see above */ }
  }

  /** When the session was last active, in milliseconds, if that is known without reading it. */
  activeAt(stamped: StampedFile): number | undefined {
    return this.#rowOf(stamped)?.[ACTIVE] || undefined;
  }

  /** The file's skim, if it is unchanged since a listing added its row. */
  skimOf(stamped: StampedFile): Skim | undefined {
    const row = this.#rowOf(stamped);
    try {
      return row && this.#read(stamped.file.path, row);
    } catch {
      return undefined;
    }
  }

  add(row: Row): void {
    this.#rows.delete(row[PATH]);
    this.#rows.set(row[PATH], row);
    this.#isChanged = true;
  }

  /** A write that is cut short, or that meets another, fails the checksum. */
  save(): void {
    if (!this.#isChanged) return;
    const rows = [...this.#rows.values()].slice(-MOST_ROWS);
    const numbers = new Float64Array(rows.reduce((sum, { length }) => sum + length, 1));
    for (let at = 1, next = 0; next < rows.length; at += rows[next++].length) numbers.set(rows[next], at);
    numbers[0] = checksumOf(numbers);
    try {
      Deno.writeFileSync(join(makeStateFolder(), NAME), new Uint8Array(numbers.buffer), { mode: 0o600 });
    } catch { /* see above */ }
  }

  #rowOf({ file, size, modified, changed }: StampedFile): Row | undefined {
    const row = this.#rows.size ? this.#rows.get(hashOf(file.path)) : undefined;
    return row && row[SIZE] === size && row[MODIFIED] === modified && row[CHANGED] === changed ? row : undefined;
  }

  #read(path: string, row: Row): Skim | undefined {
    let at = FIRST_TIME + TIMES.length, filled = 0;
    using file = Deno.openSync(path);
    for (let count = row[at++]; count > 0; count--, at += 2) {
      const end = filled + row[at + 1];
      if (end > this.#buffer.length) this.#buffer = new Uint8Array(Buffer.concat([this.#buffer], end));
      if (!readFully(file, this.#buffer.subarray(filled, end), row[at])) return undefined;
      filled = end;
    }
    const nextText = (): string | undefined => {
      let count = row[at++], text = count < 0 ? undefined : "";
      for (; count > 0; count--, at += 2) {
        const written = decoder.decode(this.#buffer.subarray(row[at], row[at] + row[at + 1]));
        text += written.includes("\\") ? JSON.parse(`"${written}"`) : written;
      }
      return text;
    };
    const [firstPrompt, lastPrompt] = TEXTS.map(nextText), about: About = { subagent: row[SUBAGENT] === 1 };
    for (const name of FACTS) about[name] = nextText();
    const [started, lastPromptAt, lastActive] = TIMES.map((_, number) => timeText(row[FIRST_TIME + number]));
    return { about, firstPrompt, lastPrompt, lastPromptAt, started, lastActive, asked: row[ASKED] === 1, lines: [] };
  }
}

/** The row of a plain file's skim, unless one of its texts is spelt otherwise in the file than JSON usually is. */
export function rowOf(stamped: StampedFile, skim: Skim, lines: LineReader, activeAt: number): Row | undefined {
  const { file, size, modified, changed } = stamped, times = TIMES.map((name) => Date.parse(skim[name] ?? ""));
  if (size === undefined || changed === undefined) return undefined;
  if (TIMES.some((name, number) => timeText(times[number]) !== skim[name])) return undefined;
  const locator = new Locator(skim, lines), pieces: (Range[] | undefined)[] = [];
  for (const text of [...TEXTS.map((name) => skim[name]), ...FACTS.map((name) => skim.about[name])]) {
    const found = text === undefined ? undefined : locator.piecesOf(text);
    if (text !== undefined && !found) return undefined;
    pieces.push(found);
  }
  const reads = merged(pieces.flatMap((ranges) => ranges ?? []));
  const lists = [reads, ...pieces.map((ranges) => ranges?.map((range) => within(reads, range)))];
  const facts = [hashOf(file.path), size, modified, changed, Number(skim.asked), Number(skim.about.subagent ?? false)];
  const row = [0, ...facts, activeAt, ...times];
  for (const ranges of lists) row.push(ranges?.length ?? -1, ...ranges?.flat() ?? []);
  row[LENGTH] = row.length;
  return row;
}

/** Finds texts in the lines that a skim was read from. */
class Locator {
  /** By the line's number among those, as `byteText` gives it. */
  readonly #texts: string[] = [];

  constructor(readonly skim: Skim, readonly lines: LineReader) {}

  /** Ranges of the file that hold the parts of `text` in order, each as in a JSON string. */
  piecesOf(text: string): Range[] | undefined {
    const pieces: Range[] = [];
    for (let rest = text; rest;) {
      const piece = this.#find(rest) ? rest : this.#longestStart(rest);
      if (!piece || pieces.length === MOST_PIECES) return undefined;
      pieces.push(this.#find(piece)!);
      rest = rest.slice(piece.length);
    }
    return pieces;
  }

  #longestStart(text: string): string {
    let [found, missing] = [0, text.length];
    while (missing - found > 1) {
      const middle = (found + missing) >> 1;
      if (this.#find(opening(text, middle))) found = middle;
      else missing = middle;
    }
    return opening(text, found);
  }

  #find(text: string): Range | undefined {
    const written = byteText(encoder.encode(JSON.stringify(text).slice(1, -1)));
    for (const [number, { start, end }] of this.skim.lines.entries()) {
      this.#texts[number] ??= byteText(this.lines.bytes(start, Math.min(end, start + LONGEST_LINE)));
      const at = this.#texts[number].indexOf(written);
      if (at >= 0) return [start + at, written.length];
    }
  }
}

/** The fewest ranges that cover these, in order. */
function merged(ranges: readonly Range[]): Range[] {
  const covers: Range[] = [];
  for (const [start, length] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const last = covers.at(-1);
    if (last && start <= last[0] + last[1] + GAP_BYTES) last[1] = Math.max(last[1], start + length - last[0]);
    else covers.push([start, length]);
  }
  return covers;
}

/** Where a range of the file lies once `reads` stand side by side. */
function within(reads: readonly Range[], [start, length]: Range): Range {
  const number = reads.findLastIndex(([from]) => from <= start);
  const before = reads.slice(0, number).reduce((sum, read) => sum + read[1], 0);
  return [before + start - reads[number][0], length];
}

function timeText(time: number): string | undefined {
  return Number.isNaN(time) ? undefined : new Date(time).toISOString();
}

/** FNV-1a. A file must also have the size and both times of a row, so a hash that two paths share does no harm. */
function hashOf(path: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < path.length; at++) hash = Math.imul(hash ^ path.charCodeAt(at), 0x01000193);
  return hash;
}

/** Of all the numbers but the first. */
function checksumOf({ buffer }: Float64Array): number {
  const words = new Int32Array(buffer);
  let sum = words.length;
  for (let at = 2; at < words.length; at++) sum = Math.imul(sum ^ words[at], 0x9e3779b1) ^ sum >>> 15;
  return sum;
}
