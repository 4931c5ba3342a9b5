import { writeAll } from "../../plumbing/storage/open_files.ts";

const encoder = new TextEncoder();
const BATCH = 1 << 16;

/** Writes to stdout. A reader that has gone, such as `head`, ends the command quietly. */
export function writeOut(data: string | Uint8Array): void {
  try {
    writeAll(Deno.stdout, typeof data === "string" ? encoder.encode(data) : data);
  } catch (error) {
    if (error instanceof Deno.errors.BrokenPipe) Deno.exit(0);
    throw error;
  }
}

/** Writes to stderr. With nobody listening there, the job still goes on. */
export function writeErr(text: string): void {
  try {
    writeAll(Deno.stderr, encoder.encode(text));
  } catch { /* there is nowhere left to report it */ }
}

/** Prints lines on stderr, as for a question that follows. */
export function printErr(lines: readonly string[]): void {
  writeErr(lines.map((line) => `${line}\n`).join(""));
}

/** Prints lines as they are. Text from a transcript goes through `plain` or `plainLine` first. */
export function print(...lines: readonly string[]): void {
  printLines(lines);
}

/** Prints any number of lines, as they are produced. */
export function printLines(lines: Iterable<string>): void {
  printPieces(lines, "\n");
}

function printPieces(pieces: Iterable<string>, ending = ""): void {
  let batch = "";
  for (const piece of pieces) {
    batch += piece + ending;
    if (batch.length < BATCH) continue;
    writeOut(batch);
    batch = "";
  }
  writeOut(batch);
}

/** `JSON.stringify` leaves DEL, the C1 controls and the marks that reorder text as they are, and terminals obey them. */
export function toJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(/[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, jsonEscape);
}

/** `\u0022` for `"`. */
export function jsonEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Prints one JSON value, indented for a terminal. */
export function printJson(value: unknown): void {
  print(toJson(value, Deno.stdout.isTerminal() ? 2 : undefined));
}

/** Prints what `printJson` would, in small pieces: one string of megabytes takes several copies in fresh memory. */
export function printJsonArray(values: Iterable<unknown>): void {
  if (Deno.stdout.isTerminal()) return printJson([...values]);
  printPieces(arrayPieces(values));
  writeOut("\n");
}

/** The same for the members of `head`, followed by a long array under `key`. */
export function printJsonEndingIn(head: object, key: string, values: Iterable<unknown>): void {
  if (Deno.stdout.isTerminal()) return printJson({ ...head, [key]: [...values] });
  writeOut(toJson({ ...head, [key]: [] }).slice(0, -"[]}".length));
  printPieces(arrayPieces(values));
  writeOut("}\n");
}

function* arrayPieces(values: Iterable<unknown>): Generator<string> {
  yield "[";
  yield* Iterator.from(values).map((value, at) => (at ? "," : "") + toJson(value));
  yield "]";
}

/** Prints NDJSON. */
export function printRecords(records: Iterable<unknown>): void {
  printLines(Iterator.from(records).map((record) => toJson(record)));
}
