import { longMerger } from "./long_merger.ts";
import { isWellFormed, type PieceCounter, pieceEnd } from "./piece_end.ts";
import { SHORT_PIECE, shortMerger } from "./short_merger.ts";
import { spanCounter } from "./span_counter.ts";
import { spanCutter } from "./span_cutter.ts";
import { type Vocabulary, vocabulary } from "./vocabulary.ts";

// Text is copied to a small stage, cut into spans, and counted span by span, mostly from a cache. The hot loops are
// closures over arrays that never change, which lets the compiler treat their addresses and lengths as constants, as
// long as each closure is made only once. They are small and seldom branch, so that they are compiled early and stay so.
// `| 0` spares a check for overflow.

/** At most this: the span counter packs the number of a span into 12 bits. */
const STAGE = 4096;
/** Words are read past the end of a span. */
const PADDING = 16;

type Counter = (bytes: Uint8Array, start: number, end: number) => number;

let counter: Counter | undefined;

/**
 * Counts the cl100k_base tokens in UTF-8 text, exactly and in time that is linear in its length. Special tokens are
 * ordinary text, and malformed UTF-8 counts as its U+FFFD decoding. The first call reads the vocabulary.
 *
 * ```ts
 * import { equal } from "node:assert/strict";
 * equal(countTokens(new TextEncoder().encode("Hello, world!")), 4);
 * ```
 */
export function countTokens(bytes: Uint8Array, start = 0, end: number = bytes.length): number {
  counter ??= createCounter(vocabulary(Deno.readFileSync(new URL("./cl100k.bin", import.meta.url))));
  return counter(bytes, start, end);
}

function createCounter(vocabulary: Vocabulary): Counter {
  const stage = new Uint8Array(STAGE + PADDING);
  const bounds = new Int32Array(STAGE + 1);
  const cut = spanCutter(vocabulary, stage, bounds);
  const mergeShort = shortMerger(vocabulary);
  const countPiece = pieceCounter(vocabulary, mergeShort);
  const countSpans = spanCounter(vocabulary, stage, bounds, mergeShort, countPiece);

  return (bytes, start, end) => {
    let count = 0;
    while (start < end) {
      const length = Math.min(STAGE, end - start);
      stage.set(bytes.subarray(start, start + length));
      const spans = cut(length, start + length === end);
      count += countSpans(spans);
      start += bounds[spans];
      // A span that is longer than the stage is counted where it lies.
      for (const stop = spans === 0 ? start + length : 0; start < stop;) {
        const next = pieceEnd(vocabulary.classes, bytes, start, end);
        count += countPiece(bytes, start, next);
        start = next;
      }
    }
    return count;
  };
}

/** Makes the counter for pieces of any length and any bytes. */
function pieceCounter(vocabulary: Vocabulary, mergeShort: PieceCounter): PieceCounter {
  const mergeLong = longMerger(vocabulary);
  const merge: PieceCounter = (bytes, start, end) =>
    end - start > SHORT_PIECE ? mergeLong(bytes.subarray(start, end)) : mergeShort(bytes, start, end);

  return (bytes, start, end) => {
    if (isWellFormed(vocabulary.classes, bytes, start, end)) return merge(bytes, start, end);
    const mended = new TextEncoder().encode(
      new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes.subarray(start, end)),
    );
    return merge(mended, 0, mended.length);
  };
}
