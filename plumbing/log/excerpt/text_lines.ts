import { stripVTControlCharacters } from "node:util";
import { opening } from "../../model/text.ts";
import { jsonLines } from "./json_lines.ts";
import { isTrouble } from "./scores.ts";

/** Of a long text, this much of each end is looked at, and between them only the lines that tell of a failure. */
const END = 6000;
const MOST_FAILURES = 20;
const LONGEST_LINE = 1200;
/** What a reader, a log file or a search puts before a line. */
const PREFIX = /^\s*\d+(?:→|\t)|\d{4}-\d\d-\d\dT[\d:.]+Z /;

/** A Markdown link to a file, whose text names it well enough. */
const LINK = /\[([^[\]]+)\]\((?!http)[^()\s]*\/[^()\s]*\)/g;

const UNTIDY = /[^ -~]|  |[-=+*_.#~]{4}/;
/** Spaces, control characters, the lines of boxes, and the marks that reorder text. */
const BLANK = /(?:[^!-~\u00a1-\uffff]|[\s\u2500-\u259f\u202a-\u202e\u2066-\u2069])+/g;
const RULE = /([-=+*_.#~])\1{3,}/g;

/** The lines of some output that say anything, each tidied. */
export function textLines(text: string): string[] {
  const lines = jsonLines(text) ?? sample(text).split("\n").flatMap((line) => jsonLines(line) ?? line);
  return lines.map((line) => tidy(opening(line, LONGEST_LINE).replace(PREFIX, "").replace(LINK, "$1"))).filter(
    saysAnything,
  );
}

/** A line as a terminal would leave it, without its indentation, padding and rules. */
export function tidy(line: string): string {
  const start = opening(line.trim(), LONGEST_LINE);
  if (!UNTIDY.test(start)) return start;
  const last = stripVTControlCharacters(start.slice(start.lastIndexOf("\r") + 1));
  return last.replace(BLANK, " ").replace(RULE, "$1$1").trim();
}

export function saysAnything(line: string): boolean {
  return /[A-Za-z\d\u00c0-\u1fff\u3040-\ud7ff]/.test(line);
}

function sample(text: string): string {
  if (text.length <= 2 * END) return text;
  const headEnd = text.lastIndexOf("\n", END) + 1 || END, tailStart = text.indexOf("\n", text.length - END) + 1;
  const failures = text.slice(headEnd, tailStart).split("\n").values().filter((line) => isTrouble(opening(line, 300)));
  return [text.slice(0, headEnd), ...failures.take(MOST_FAILURES), tailStart ? text.slice(tailStart) : ""].join("\n");
}
