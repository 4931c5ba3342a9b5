import { Buffer } from "node:buffer";
import { parseObject } from "../../plumbing/jsonl/json.ts";
import type { Random } from "../bench/random.ts";
import { mutateJson } from "./mutate_json.ts";

const JUNK = [
  "",
  "\r",
  "\xef\xbb\xbf",
  "\0\0\0",
  "null",
  "[]",
  "{}",
  "7",
  '"',
  "\\",
  "\\ud800",
  "\xff",
  "\n",
  '"a":1,',
];

/** Lines with one character for each byte, so that they can hold what is not UTF-8. */
export function splitLines(bytes: Uint8Array): string[] {
  return Buffer.from(bytes).toString("latin1").split("\n");
}

export function joinLines(lines: readonly string[]): Uint8Array {
  return Buffer.from(lines.join("\n"), "latin1");
}

/** A session with up to six mutations of its values, lines and bytes. */
export function mutateSession(bytes: Uint8Array, random: Random): Uint8Array {
  let lines = splitLines(bytes);
  for (let count = random.skewed(1, 8) - Number(random.chance(0.1)); count > 0; count--) {
    lines = random.pick([values, values, values, order, damage])(lines, random);
  }
  return joinLines(lines);
}

function values(lines: readonly string[], random: Random): string[] {
  const records = lines.map(parseObject);
  mutateJson(records, random);
  return lines.map((line, at) => records[at] ? JSON.stringify(records[at]) : line);
}

function order(lines: readonly string[], random: Random): string[] {
  const from = random.between(0, lines.length - 1), to = random.between(0, lines.length - 1);
  const run = lines.slice(from, from + random.skewed(1, 5)), rest = lines.toSpliced(from, run.length);
  return random.pick([rest.concat(""), rest.toSpliced(to, 0, ...run), lines.toSpliced(to, 0, ...run)]);
}

function damage(lines: readonly string[], random: Random): string[] {
  const at = random.between(0, lines.length - 1), line = lines[at], cut = random.between(0, line.length);
  return random.pick([
    [...lines.slice(0, at), line.slice(0, cut)],
    lines.toSpliced(at, 2, line.slice(0, cut) + (lines[at + 1] ?? "")),
    lines.toSpliced(at, 0, random.pick(JUNK)),
    lines.with(at, line.slice(0, cut) + random.pick(JUNK) + line.slice(cut)),
    lines.with(at, line.slice(0, cut) + String.fromCharCode(random.between(0, 255)) + line.slice(cut + 1)),
    // The same record in other spelling: spaces, a key given twice, an escape in a key.
    lines.with(at, line.replaceAll('":', '" : ').replaceAll(',"', ' , "')),
    lines.with(at, line.replace(/"\w*[iI]d":(?:"[^"]*"|null),/, (member) => member + member)),
    lines.with(at, line.replace(/d":/, '\\u0064":')),
  ]);
}
