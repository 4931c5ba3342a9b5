import type { ByteSource } from "../jsonl/byte_source.ts";
import { scanLines } from "../jsonl/scan_lines.ts";
import { SecondThread } from "../second_thread.ts";
import { countTokens } from "./count_tokens.ts";
import type { CountJob } from "./count_worker.ts";

/** Below this size, starting a thread and warming up its counter cost more than they save. */
const WORKER_BYTES = 8 * 2 ** 20;

/** A count in progress. Disposing of it stops the work, so that a count which is given up holds nothing back. */
export interface LineCounter extends Disposable {
  /** Joins in on what is left, and gives one count for each line that `scanLines` visits. Call it once. */
  finish(): Promise<Int32Array>;
}

/**
 * Starts counting the cl100k_base tokens of each non-blank line, without its BOM or line end. A large file is counted
 * on a second thread while the caller does other work. What is appended after `source` was made is left out.
 *
 * ```ts
 * import { deepEqual } from "node:assert/strict";
 * import { memorySource } from "../jsonl/byte_source.ts";
 *
 * using counter = startLineCounter(memorySource(new TextEncoder().encode("one\n\none two\r\n")));
 * // Index the same source here.
 * deepEqual([...await counter.finish()], [1, 2]);
 * ```
 */
export function startLineCounter(source: ByteSource): LineCounter {
  const { file, size } = source;
  const cursor = new BigInt64Array(new SharedArrayBuffer(8));
  const helper = file !== undefined && size >= WORKER_BYTES ? startHelper({ file, size, cursor }) : undefined;
  return {
    async finish(): Promise<Int32Array> {
      const own = countShares(source, cursor);
      const others = own.reduce((left, { from, to }) => left - (to - from), size) > 0 ? await helper?.answer : [];
      helper?.[Symbol.dispose]();
      const shares = others ? [...own, ...others] : countShares(source, new BigInt64Array(1));
      return new Int32Array(shares.sort((a, b) => a.from - b.from).flatMap((share) => share.counts));
    },
    [Symbol.dispose]: () => helper?.[Symbol.dispose](),
  };
}

function startHelper(job: CountJob): SecondThread<CountJob, Share[]> {
  return new SecondThread(new URL("./count_worker.ts", import.meta.url), job);
}

const SMALLEST_SHARE = 1 << 15;
const LF = 10;

/** The token counts of the non-blank lines that start in `[from, to)`. */
interface Share {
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
