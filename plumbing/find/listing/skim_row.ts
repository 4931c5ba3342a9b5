// A listing of thousands of sessions spends its time finding the few texts that it shows. A skim's row says where in
// its file each of them is, so that the next listing reads only those bytes.

import { type ByteSource, readFully } from "../../jsonl/byte_source.ts";
import type { About } from "../../model/session.ts";
import { opening } from "../../model/text.ts";
import { LineReader } from "./line_reader.ts";
import { type CacheRow, RowCache } from "./row_cache.ts";
import type { Skim } from "./skim.ts";
import type { StampedFile } from "./stamp_files.ts";
import { byteText, GAP_BYTES } from "./window.ts";

/** The number is to be raised whenever a row, or the skim of any file, would come out differently. */
export const SKIM_CACHE = "listing-cache-1";
/** A text that was put together, such as a slash command and its arguments, lies in several pieces. */
const MOST_PIECES = 6;
const LONGEST_LINE = 1 << 22;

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
 * A row starts with the numbers at these positions, and `TIMES` in milliseconds. Then come the ranges of the file to
 * read, and for each of `TEXTS` and `FACTS` its ranges in what was read. A list of ranges is their count, or -1 for no
 * text, and the start and length of each.
 */
export const [LAST_WORK, ASKED, SUBAGENT, FIRST_TIME] = [0, 1, 2, 3];

type Range = [start: number, length: number];

const encoder = new TextEncoder(), decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const usualBuffer = new Uint8Array(1 << 16);

/** The skim that the cache has for a file, unless that can no longer be read so. */
export function cachedSkim(cache: RowCache | undefined, stamped: StampedFile): Skim | undefined {
  const row = cache?.get(stamped);
  try {
    return row && readSkim(stamped.file.path, row);
  } catch {
    return undefined;
  }
}

function readSkim(path: string, row: CacheRow): Skim | undefined {
  let at = FIRST_TIME + TIMES.length, filled = 0, buffer = usualBuffer;
  using file = Deno.openSync(path);
  for (let count = row[at++]; count > 0; count--, at += 2) {
    const end = filled + row[at + 1];
    if (end > buffer.length) buffer = Buffer.concat([buffer], end);
    if (!readFully(file, buffer.subarray(filled, end), row[at])) return undefined;
    filled = end;
  }
  const nextText = (): string | undefined => {
    let count = row[at++], text = count < 0 ? undefined : "";
    for (; count > 0; count--, at += 2) {
      const written = decoder.decode(buffer.subarray(row[at], row[at] + row[at + 1]));
      text += written.includes("\\") ? JSON.parse(`"${written}"`) : written;
    }
    return text;
  };
  const [firstPrompt, lastPrompt] = TEXTS.map(nextText), about: About = { subagent: row[SUBAGENT] === 1 };
  for (const name of FACTS) about[name] = nextText();
  const [started, lastPromptAt, lastActive] = TIMES.map((_, number) => timeText(row[FIRST_TIME + number]));
  return { about, firstPrompt, lastPrompt, lastPromptAt, started, lastActive, asked: row[ASKED] === 1, lines: [] };
}

/** The row of a plain file's skim, unless one of its texts is spelt otherwise in the file than JSON usually is. */
export function rowOfSkim(skim: Skim, source: ByteSource, lastWork: number): CacheRow | undefined {
  const times = TIMES.map((name) => Date.parse(skim[name] ?? ""));
  if (TIMES.some((name, number) => timeText(times[number]) !== skim[name])) return undefined;
  using lines = new LineReader(source);
  const find = textFinder(skim, lines), pieces: (Range[] | undefined)[] = [];
  for (const text of [...TEXTS.map((name) => skim[name]), ...FACTS.map((name) => skim.about[name])]) {
    const found = text === undefined ? undefined : piecesOf(text, find);
    if (text !== undefined && !found) return undefined;
    pieces.push(found);
  }
  const reads = merged(pieces.flatMap((ranges) => ranges ?? []));
  const lists = [reads, ...pieces.map((ranges) => ranges?.map((range) => within(reads, range)))];
  const row = [lastWork, Number(skim.asked), Number(skim.about.subagent ?? false), ...times];
  for (const ranges of lists) row.push(ranges?.length ?? -1, ...ranges?.flat() ?? []);
  return row;
}

/** Finds a text in the lines that a skim was read from, spelt as in a JSON string. */
function textFinder(skim: Skim, lines: LineReader): (text: string) => Range | undefined {
  const lineTexts: string[] = [];
  return (text) => {
    const written = byteText(encoder.encode(JSON.stringify(text).slice(1, -1)));
    for (const [number, { start, end }] of skim.lines.entries()) {
      lineTexts[number] ??= byteText(lines.bytes(start, Math.min(end, start + LONGEST_LINE)));
      const at = lineTexts[number].indexOf(written);
      if (at >= 0) return [start + at, written.length];
    }
  };
}

/** Ranges of the file that hold `text` in order, each as long as it can be. Undefined if that takes too many. */
function piecesOf(text: string, find: (text: string) => Range | undefined, most = MOST_PIECES): Range[] | undefined {
  if (!text) return [];
  const whole = find(text);
  if (whole) return [whole];
  let [found, missing] = [0, text.length];
  while (missing - found > 1) {
    const middle = (found + missing) >> 1;
    if (find(opening(text, middle))) found = middle;
    else missing = middle;
  }
  const first = opening(text, found);
  const rest = first && most > 1 ? piecesOf(text.slice(first.length), find, most - 1) : undefined;
  return rest && [find(first)!, ...rest];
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
