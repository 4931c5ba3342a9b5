import { opening } from "../../model/text.ts";
import type { Content } from "../entry.ts";
import { isTrouble } from "./scores.ts";

/** Of a long text, each end is looked at for so many times the excerpt's length, and between them only failures. */
const END_PER_CHARACTER = 5;
const MOST_FAILURES = 20;
const LONGEST_WHOLE = 1000;
const LONGEST_LINE = 1200;
/** What a reader, a log file or a search puts before a line. */
const PREFIX = /^\s*\d+(?:→|\t)|\d{4}-\d\d-\d\dT[\d:.]+Z /;

/** A Markdown link to a file, whose text names it well enough. */
const LINK = /\[([^[\]]+)\]\((?!http)[^()\s]*\/[^()\s]*\)/g;

// `node:util` has a function for this, and takes 5 ms to load.
// deno-lint-ignore no-control-regex
const COLOUR = /\x1b\[[\d;?]*[A-Za-z]/g;
const UNTIDY = /[^ -~]| {2}|[-=+*_.#~]{4}/;
/** Spaces, control characters, the lines of boxes, and the marks that reorder text. */
const BLANK = /(?:[^!-~\u00a1-\uffff]|[\s\u2500-\u259f\u202a-\u202e\u2066-\u2069])+/g;
// deno-lint-ignore no-control-regex
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;
/** What clients put in place of an empty output. */
const SAYS_EMPTY = /^\((?:\w+ completed with )?no (?:output|content)\)$/i;
const RULE = /([-=+*_.#~])\1{3,}/g;

/** Some output as lines to choose from, and as it is if it is short. JSON says more by its fields. */
export function outputContent(text: string, room: number): Content {
  const lines = textLines(text, room);
  if (text.length > LONGEST_WHOLE || /^\s*(?:\[\s*)?\{\s*"/m.test(text)) return { lines };
  return { lines, whole: printedLines(text).filter((line) => line && !SAYS_EMPTY.test(line)) };
}

/** The lines of a text as a terminal would leave them. */
export function printedLines(text: string): string[] {
  const lines = text.replace(COLOUR, "").split(/\r?\n/);
  return lines.map((line) => line.slice(line.lastIndexOf("\r") + 1).replace(CONTROL, "").trimEnd());
}

/** The lines of some output that say anything, each tidied. `room` is the length of the excerpt that they are for. */
export function textLines(text: string, room: number): string[] {
  const lines = jsonLines(text) ??
    sample(text, Math.ceil(room * END_PER_CHARACTER)).flatMap((line) => jsonLines(line) ?? line);
  const bare = lines.map((line) => opening(line, LONGEST_LINE).replace(PREFIX, "").replace(LINK, "$1"));
  return bare.map(tidy).filter(saysAnything);
}

/** A line as a terminal would leave it, without its indentation, padding and rules. */
export function tidy(line: string): string {
  const start = opening(line.trim(), LONGEST_LINE);
  if (!UNTIDY.test(start)) return start;
  const last = start.slice(start.lastIndexOf("\r") + 1).replace(COLOUR, "");
  return last.replace(BLANK, " ").replace(RULE, "$1$1").trim();
}

export function saysAnything(line: string): boolean {
  return /[A-Za-z\d\u00c0-\u1fff\u3040-\ud7ff]/.test(line);
}

function sample(text: string, end: number): string[] {
  const lines = text.split("\n");
  if (text.length <= 2 * end) return lines;
  const head = countWithin(lines, end), tail = Math.max(head, lines.length - countWithin(lines.toReversed(), end));
  const failures = lines.slice(head, tail).values().filter((line) => isTrouble(opening(line, 300)));
  return [...lines.slice(0, head), ...failures.take(MOST_FAILURES), ...lines.slice(tail)];
}

/** How many of the first lines it takes to fill `length` characters. */
function countWithin(lines: readonly string[], length: number): number {
  let count = 0;
  for (; count < lines.length && length > 0; count++) length -= Math.min(lines[count].length, LONGEST_LINE / 4) + 1;
  return count;
}

const START = /^\s*(?:\[\s*)?\{\s*"/;
/** A bracket, or a value with its name. It does not ask for valid JSON, since output is often cut short. */
const TOKEN =
  /[{}]|(?:"([^"\\\n]{1,60})":\s*(?:\[\s*)?)?(?:"([^"\\]*(?:\\.[^"\\]*)*)"(:)?|(-?\d[\d.]*|true|false|null))/g;
/** A line that is not JSON, as when two commands printed. */
const OTHER_LINE = /\n[^\s{}[\]"]/;
const LONGEST_TEXT = 60_000;
const MOST_OBJECTS = 200;
const LONGEST_VALUE = 240;
/** A longer value goes to the end of its line, which is cut first. */
const SHORT_VALUE = 130;
/** The links, ids and times that an API adds to every object. */
const DULL_NAME = /(?:[a-z]Url|_url|_ids?|[a-z]Id|Oid|_at|[a-z]At)$|^_|^href$/;
const DULL_OBJECT = /^(?:_\w+|self|html|reactions|owner)$/;
const DULL_VALUE = /^(?:null|[\da-f]{40}|https?:\/\/api\..*|)$/;

/** Output that is JSON, as a line for each object that has more than ids and links, with the outer ones first. */
function jsonLines(text: string): string[] | undefined {
  if (!START.test(text) || OTHER_LINE.test(text)) return undefined;
  const objects: string[][] = [], open: string[][] = [];
  let label = "";
  for (const [token, name, string, colon, scalar] of text.slice(0, LONGEST_TEXT).matchAll(TOKEN)) {
    if (token === "{") {
      if (objects.length === MOST_OBJECTS) break;
      open.push([]);
      if (!DULL_OBJECT.test(label)) objects.push(open.at(-1)!);
    } else if (token === "}") open.pop();
    else if (!colon && !DULL_NAME.test(name ?? "") && !DULL_VALUE.test(string ?? scalar)) {
      const value = (string ?? scalar).slice(0, LONGEST_VALUE).replace(/\\[nrt]/g, " ").replace(/\\(["\\/])/g, "$1");
      open.at(-1)?.push(name ? `${name}: ${value}` : value);
    }
    label = colon ? string : "";
  }
  const isLong = (field: string): number => Number(field.length > SHORT_VALUE);
  return objects.map((fields) => fields.toSorted((a, b) => isLong(a) - isLong(b)).join(", "));
}
