import { bytesAt, type ByteSource } from "./byte_source.ts";
import type { Json } from "./json.ts";
import { parseRecord } from "./parse_record.ts";
import { MAX_LINE_BYTES, scanLines } from "./scan_lines.ts";

const [SPACE, QUOTE, COMMA, COLON, BACKSLASH, OPEN_ARRAY, OPEN, CLOSE] = [32, 34, 44, 58, 92, 91, 123, 125];

/** A record in a line that is not JSON as it stands. */
export interface Salvaged {
  readonly record: Json;
  readonly offset: number;
  readonly length: number;
  /** It has raw line breaks or other control characters, so it may reach over later lines. See `rejoined`. */
  readonly isSplit: boolean;
}

/** What can be saved of the unreadable `line`, which is at `offset` in `source`. */
export function salvage(source: ByteSource, line: Uint8Array, offset: number): Salvaged | undefined {
  const skipped = lastObjectStart(line), behind = skipped ? parseRecord(line.subarray(skipped)) : undefined;
  if (behind) return { record: behind, offset: offset + skipped, length: line.length - skipped, isSplit: false };
  const end = opensRecord(line) ? recordEnd(source, offset) : undefined;
  if (end === undefined) return undefined;
  const bytes = bytesAt(source, offset, end - offset);
  const record = parseRecord(rejoined(bytes));
  return record && { record, offset, length: bytes.length, isSplit: true };
}

/** Where the whole records start that `bytes` end in, one behind the other. */
export function recordStarts(bytes: Uint8Array): number[] {
  const starts: number[] = [];
  for (let rest = bytes; rest.length; rest = rest.subarray(0, starts[0])) {
    const start = lastObjectStart(rest);
    if (!parseRecord(rest.subarray(start))) break;
    starts.unshift(start);
    if (rest.subarray(0, start).every((byte) => byte <= SPACE)) break;
  }
  return starts;
}

/** A split record as one line of JSON. Control characters are escaped inside its strings, and left out between them. */
export function rejoined(bytes: Uint8Array): Uint8Array {
  const pieces: Uint8Array[] = [], reader = new NestingReader();
  let from = 0;
  for (let at = 0; at < bytes.length; at++) {
    reader.take(bytes[at]);
    if (bytes[at] >= SPACE) continue;
    pieces.push(bytes.subarray(from, at));
    if (reader.inString) pieces.push(Buffer.from(JSON.stringify(String.fromCharCode(bytes[at])).slice(1, -1)));
    from = at + 1;
  }
  return Buffer.concat([...pieces, bytes.subarray(from)]);
}

/** Inside a string the quote would be escaped, so the rest of a split string does not start like this. */
function opensRecord(line: Uint8Array): boolean {
  return line[0] === OPEN && (line.length === 1 || line[1] === QUOTE);
}

/** The end of the line on which the object at `start` closes, unless another record starts first. */
function recordEnd(source: ByteSource, start: number): number | undefined {
  const reader = new NestingReader();
  let end: number | undefined;
  scanLines(source, (line, offset) => {
    const isText = reader.inString && line.length === 1;
    if ((offset > start && opensRecord(line) && !isText) || offset - start > MAX_LINE_BYTES) return true;
    for (const byte of line) reader.take(byte);
    if (reader.depth <= 0) end = offset + line.length;
    return end !== undefined;
  }, { from: start, chunkBytes: 1 << 12 });
  return end;
}

/** Follows the strings and objects of JSON, a byte at a time. */
class NestingReader {
  depth = 0;
  inString = false;
  #isEscaped = false;

  take(byte: number): void {
    if (this.#isEscaped) this.#isEscaped = false;
    else if (byte === QUOTE) this.inString = !this.inString;
    else if (this.inString) this.#isEscaped = byte === BACKSLASH;
    else if (byte === OPEN) this.depth++;
    else if (byte === CLOSE) this.depth--;
  }
}

/**
 * Where the object that ends a line starts, or 0 if the line ends in none that stands by itself. A client that appends
 * after a crash puts a whole record behind a torn one, or behind NUL bytes.
 */
function lastObjectStart(line: Uint8Array): number {
  if (line.at(-1) !== CLOSE) return 0;
  for (let at = line.length - 1, depth = 0, inString = false; at > 0; at--) {
    const byte = line[at];
    if (byte === QUOTE) {
      let before = at - 1;
      while (line[before] === BACKSLASH) before--;
      if ((at - before) % 2 === 1) inString = !inString;
    } else if (inString) continue;
    else if (byte === CLOSE) depth++;
    else if (byte === OPEN && --depth === 0) return [COMMA, COLON, OPEN_ARRAY].includes(line[at - 1]) ? 0 : at;
  }
  return 0;
}
