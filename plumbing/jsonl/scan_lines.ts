import { PareError } from "../errors.ts";
import type { ByteSource } from "./byte_source.ts";

/** The longest line that pare reads. V8's strings end at 512 MB. */
export const MAX_LINE_BYTES = 384 * 2 ** 20;

const CHUNK_BYTES = 1 << 19;
const [TAB, LF, CR, SPACE] = [9, 10, 13, 32];

/** Receives a line's bytes, which are valid only during the call, and its offset. Returning true ends the scan. */
export type LineVisitor = (bytes: Uint8Array, offset: number) => boolean | void;

/**
 * Visits each non-blank line that starts in `[from, to)`, without a BOM or line end. `from` is the start of a line.
 * Memory is one chunk, or the longest line.
 */
export function scanLines(
  source: ByteSource,
  visit: LineVisitor,
  { from = 0, to = source.size, chunkBytes = CHUNK_BYTES }: { from?: number; to?: number; chunkBytes?: number } = {},
): void {
  const buffer = new Uint8Array(Math.min(chunkBytes, source.size - from));
  let long = buffer;
  for (let offset = from; offset < to;) {
    let chunk = buffer.subarray(0, Math.min(buffer.length, source.size - offset));
    source.read(chunk, offset);
    if (offset + chunk.length < source.size && chunk.lastIndexOf(LF) < 0) {
      const length = lineEnd(source, offset, buffer) - offset;
      if (long.length < length) long = new Uint8Array(length + (length >> 3));
      chunk = long.subarray(0, length);
      source.read(chunk, offset);
    }
    const last = offset + chunk.length === source.size;
    let start = 0;
    while (start < chunk.length && offset + start < to) {
      let end = chunk.indexOf(LF, start);
      if (end < 0 && !last) break;
      if (end < 0) end = chunk.length;
      if (visitLine(chunk, start, end, offset, visit)) return;
      start = end + 1;
    }
    offset += start;
  }
}

function visitLine(chunk: Uint8Array, start: number, end: number, base: number, visit: LineVisitor): boolean | void {
  if (chunk[start] === 0xef && chunk[start + 1] === 0xbb && chunk[start + 2] === 0xbf) start += 3;
  if (chunk[end - 1] === CR) end--;
  let first = start;
  while (first < end && (chunk[first] === SPACE || chunk[first] === TAB || chunk[first] === CR)) first++;
  if (first < end) return visit(chunk.subarray(start, end), base + start);
}

/** The offset just past the line that starts at `start`, found without holding the line. */
function lineEnd(source: ByteSource, start: number, scratch: Uint8Array): number {
  for (let offset = start + scratch.length; offset < source.size; offset += scratch.length) {
    const chunk = scratch.subarray(0, Math.min(scratch.length, source.size - offset));
    source.read(chunk, offset);
    const end = chunk.indexOf(LF);
    if (offset + (end < 0 ? chunk.length : end) - start > MAX_LINE_BYTES) {
      const limit = `${MAX_LINE_BYTES / 2 ** 20} MB`;
      throw new PareError("line-too-long", `the line at byte ${start} is longer than pare's limit of ${limit}`);
    }
    if (end >= 0) return offset + end + 1;
  }
  return source.size;
}
