// A listing of thousands of sessions spends its time finding the few texts that it shows. A skim's row says where in
// its file each of them is, so that the next listing reads only those bytes.

import { type ByteSource, readFully } from "../../jsonl/byte_source.ts";
import type { About } from "../../model/session.ts";
import { opening } from "../../model/text.ts";
import { merged, type Span } from "../../secrets/spans.ts";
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
 * A row starts with the numbers at these positions, and `TIMES` in milliseconds. Then come the spans of the file to
 * read, and for each of `TEXTS` and `FACTS` its spans in what was read. A list of spans is their count, or -1 for no
 * text, and the start and length of each.
 */
export const [LAST_WORK, ASKED, SUBAGENT, FIRST_TIME] = [0, 1, 2, 3];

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
  const find = textFinder(skim, lines), pieces: (Span[] | undefined)[] = [];
  for (const text of [...TEXTS.map((name) => skim[name]), ...FACTS.map((name) => skim.about[name])]) {
    const found = text === undefined ? undefined : piecesOf(text, find);
    if (text !== undefined && !found) return undefined;
    pieces.push(found);
  }
  const reads = merged(pieces.flatMap((spans) => spans ?? []), GAP_BYTES);
  const lists = [reads, ...pieces.map((spans) => spans?.map((span) => within(reads, span)))];
  const row = [lastWork, Number(skim.asked), Number(skim.about.subagent ?? false), ...times];
  for (const spans of lists) {
    row.push(spans?.length ?? -1, ...spans?.flatMap(([start, end]) => [start, end - start]) ?? []);
  }
  return row;
}

/** Finds a text in the lines that a skim was read from, spelt as in a JSON string. */
function textFinder(skim: Skim, lines: LineReader): (text: string) => Span | undefined {
  const lineTexts: string[] = [];
  return (text) => {
    const written = byteText(encoder.encode(JSON.stringify(text).slice(1, -1)));
    for (const [number, { start, end }] of skim.lines.entries()) {
      lineTexts[number] ??= byteText(lines.bytes(start, Math.min(end, start + LONGEST_LINE)));
      const at = lineTexts[number].indexOf(written);
      if (at >= 0) return [start + at, start + at + written.length];
    }
  };
}

/** Spans of the file that hold `text` in order, each as long as it can be. Undefined if that takes too many. */
function piecesOf(text: string, find: (text: string) => Span | undefined, most = MOST_PIECES): Span[] | undefined {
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

/** Where a span of the file lies once `reads` stand side by side. */
function within(reads: readonly Span[], [start, end]: Span): Span {
  const earlier = reads.filter(([from]) => from <= start);
  const unread = earlier.at(-1)![1] - earlier.reduce((sum, [from, to]) => sum + to - from, 0);
  return [start - unread, end - unread];
}

function timeText(time: number): string | undefined {
  return Number.isNaN(time) ? undefined : new Date(time).toISOString();
}
