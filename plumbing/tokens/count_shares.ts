import type { ByteSource } from "../jsonl/byte_source.ts";
import { scanLines } from "../jsonl/scan_lines.ts";
import { countTokens } from "./count_tokens.ts";

const SMALLEST_SHARE = 1 << 15;
const LF = 10;

/** The token counts of the non-blank lines that start in `[from, to)`. */
export interface Share {
  readonly from: number;
  readonly to: number;
  readonly counts: readonly number[];
}

/**
 * Claims and counts shares of a source until none is left. `cursor` holds the first unclaimed offset, and other threads
 * may be claiming from it too. Shares shrink towards the end, so that all threads finish together.
 */
export function countShares(source: ByteSource, cursor: BigInt64Array): Share[] {
  const shares: Share[] = [];
  for (let from; (from = Number(Atomics.load(cursor, 0))) < source.size;) {
    const to = Math.min(source.size, from + Math.max(SMALLEST_SHARE, Math.floor((source.size - from) / 4)));
    if (Atomics.compareExchange(cursor, 0, BigInt(from), BigInt(to)) !== BigInt(from)) continue;
    const counts: number[] = [];
    const range = { from: firstLineStart(source, from, to), to, chunkBytes: Math.min(to - from, 8 * SMALLEST_SHARE) };
    scanLines(source, (line) => void counts.push(countTokens(line)), range);
    shares.push({ from, to, counts });
  }
  return shares;
}

/** Where the first line in `[from, to)` starts, or else `to`. */
function firstLineStart(source: ByteSource, from: number, to: number): number {
  if (from === 0) return 0;
  const buffer = new Uint8Array(SMALLEST_SHARE);
  for (let offset = from - 1; offset < to; offset += buffer.length) {
    const chunk = buffer.subarray(0, to - offset);
    source.read(chunk, offset);
    const end = chunk.indexOf(LF);
    if (end >= 0) return offset + end + 1;
  }
  return to;
}
