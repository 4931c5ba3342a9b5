import { bytesAt, type ByteSource, memorySource } from "../../jsonl/byte_source.ts";
import { asObject, asString, parseObject } from "../../jsonl/json.ts";
import type { Extent, JsonDocument } from "../../model/store.ts";

const HEAD_BYTES = 256;
const [INFO, CREATED] = ['{"info":', '"created":'];
const [NEWLINE, SPACE, QUOTE, OPEN_ARRAY, BACKSLASH, CLOSE_ARRAY, OPEN, CLOSE] = [10, 32, 34, 91, 92, 93, 123, 125];

const INFO_FIRST = /^\s*\{\s*"info"\s*:\s*\{/;
/** Other programs' files start with `messages` too, so what follows must be OpenCode's. */
const MESSAGES_FIRST = /^\s*\{\s*"messages"\s*:\s*\[\s*(\]\s*,\s*"info"|\{\s*"(info|parts)"|\{[^]*"msg_\w{26}["_])/;

/** An export is `{"info": {…}, "messages": [{…}, …]}`, in either order. Its lines are `info` and then each message. */
export const EXPORT_FILE: JsonDocument = {
  lines,
  unsortedLines,
  extents,
  before: (index) => ['{"info":', ',\n"messages":[\n'][index] ?? ",\n",
  end: (count) => count > 1 ? "\n]}\n" : ',\n"messages":[]}\n',
};

export function startsExport(head: Uint8Array): boolean {
  const text = new TextDecoder().decode(head);
  return INFO_FIRST.test(text) || MESSAGES_FIRST.test(text);
}

function lines(source: ByteSource): ByteSource {
  const bytes = exportBytes(source);
  if (!bytes) return source;
  const written = bytes.subarray(0, rewriteAsLines(bytes)), each = splitLines(written), order = clientsOrder(each);
  const sorted = order ? Buffer.concat(order.map((at) => each[at])) : written;
  return { ...memorySource(sorted), info: source.info };
}

function unsortedLines(source: ByteSource): ByteSource | undefined {
  const bytes = exportBytes(source), written = bytes?.subarray(0, rewriteAsLines(bytes));
  return written && clientsOrder(splitLines(written)) && memorySource(written);
}

function extents(source: ByteSource): Extent[] {
  const bytes = exportBytes(source), found: Extent[] = [];
  if (!bytes) return found;
  const order = clientsOrder(splitLines(bytes.subarray(0, rewriteAsLines(bytes, found))));
  return order?.flatMap((at) => found[at] ?? []) ?? found;
}

/** Each with its line end. */
function splitLines({ buffer, byteOffset, length }: Uint8Array): Buffer[] {
  const all = Buffer.from(buffer, byteOffset, length), found: Buffer[] = [];
  for (let start = 0, end; start < length; start = end) {
    end = all.indexOf(NEWLINE, start) + 1 || length;
    found.push(all.subarray(start, end));
  }
  return found;
}

/** 1.x orders messages by their times and then their ids, however an export has them. Undefined if they are in order. */
function clientsOrder(lines: readonly Buffer[]): number[] | undefined {
  const times = lines.map((line, at) => at === 0 ? -Infinity : createdIn(line));
  if (times.some(Number.isNaN)) return undefined;
  const ids = new Map<number, string>();
  const idAt = (at: number): string =>
    ids.getOrInsertComputed(at, () => asString(asObject(parseObject(String(lines[at]))?.info).id) ?? "");
  const byId = (a: number, b: number): number => Number(idAt(a) > idAt(b)) - Number(idAt(a) < idAt(b));
  const order = [...lines.keys()].sort((a, b) => times[a] - times[b] || byId(a, b));
  return order.every((from, to) => from === to) ? undefined : order;
}

/** When a message of 1.x was made, without parsing it. Its `info` comes first, and quotes inside strings are escaped. */
function createdIn(line: Buffer): number {
  const at = line.indexOf(CREATED), isWhole = line.at(-1) === NEWLINE;
  if (!isWhole) return Infinity;
  if (at < 0 || line.toString("latin1", 0, INFO.length) !== INFO) return NaN;
  return parseInt(line.toString("latin1", at + CREATED.length, at + CREATED.length + 16));
}

function exportBytes(source: ByteSource): Uint8Array | undefined {
  return startsExport(bytesAt(source, 0, HEAD_BYTES)) ? bytesAt(source, 0, source.size) : undefined;
}

/**
 * Overwrites an export with its lines, without the space between tokens, and returns their length. Nothing is parsed, so
 * an export that was cut short gives its whole messages and a torn last line. Writing never overtakes reading, because
 * the first name is skipped, and each line end takes the place of a comma. `extents` gets where each whole line was.
 */
function rewriteAsLines(bytes: Uint8Array, extents?: Extent[]): number {
  // Bytes at this depth or deeper are in a line: 2 for `info`, 3 for a message, and none for any other member.
  let lineDepth = 2, depth = 0, length = 0, nameStart = 0, lineStart = 0, writtenStart = 0, hasInfo = false;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte <= SPACE) continue;
    if (byte === QUOTE) {
      const end = stringEnd(bytes, at);
      if (depth === 1) nameStart = at;
      if (depth >= lineDepth) {
        bytes.copyWithin(length, at, end);
        length += end - at;
      }
      at = end - 1;
      continue;
    }
    const opens = byte === OPEN || byte === OPEN_ARRAY;
    if (opens && ++depth === 2) {
      const isInfo: boolean = !hasInfo && isNamed("info", bytes, nameStart);
      lineDepth = isInfo ? 2 : isNamed("messages", bytes, nameStart) ? 3 : Infinity;
      hasInfo ||= isInfo;
    }
    if (opens && depth === lineDepth) {
      lineStart = at;
      writtenStart = length;
    }
    if (depth >= lineDepth) bytes[length++] = byte;
    if ((byte === CLOSE || byte === CLOSE_ARRAY) && depth-- === lineDepth) {
      bytes[length++] = NEWLINE;
      // Each line of a split record has an index.
      const count = extents
        ? splitLines(bytes.subarray(writtenStart, length)).filter((line) => String(line).trim()).length
        : 0;
      const extent = { offset: lineStart, length: at + 1 - lineStart }, isInfo = lineDepth === 2;
      for (let n = 0; n < count; n++) extents!.splice(isInfo ? 0 : extents!.length, 0, extent);
      if (isInfo) moveToFront(bytes, writtenStart, length);
    }
  }
  // It ends between two messages, and that too must show.
  if (depth > 0 && depth < lineDepth) bytes[length++] = OPEN;
  return length;
}

function moveToFront(bytes: Uint8Array, start: number, end: number): void {
  const moved = bytes.slice(start, end);
  bytes.copyWithin(moved.length, 0, start).set(moved);
}

/** The offset after the string that opens at `open`. One with a raw line break is torn there, unless it closes as a value does. */
function stringEnd(bytes: Uint8Array, open: number): number {
  let lineEnd: number | undefined;
  for (let at = open + 1; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) return lineEnd === undefined || endsValue(bytes, at + 1) ? at + 1 : lineEnd;
    if (byte === NEWLINE) lineEnd ??= at;
    if (byte === BACKSLASH) at++;
  }
  return lineEnd ?? bytes.length;
}

function endsValue(bytes: Uint8Array, at: number): boolean {
  return /^\s*[,}\]]/.test(new TextDecoder().decode(bytes.subarray(at, at + HEAD_BYTES)));
}

function isNamed(name: string, bytes: Uint8Array, at: number): boolean {
  const quoted = `"${name}"`;
  return new TextDecoder().decode(bytes.subarray(at, at + quoted.length)) === quoted;
}
