import type { ByteSource } from "../jsonl/byte_source.ts";
import { type LineCounter, startLineCounter } from "../tokens/line_counter.ts";

const started = new WeakMap<ByteSource, LineCounter>(), finished = new WeakMap<ByteSource, Promise<Int32Array>>();

/** Starts the work of `lineTokens` early, so that it can run beside the indexing. */
export function startCounting(source: ByteSource): LineCounter {
  return started.get(source) ?? started.set(source, startLineCounter(source)).get(source)!;
}

/** The whole-line cl100k count of every message, by index. It is counted once for each source. */
export function lineTokens(source: ByteSource): Promise<Int32Array> {
  return finished.get(source) ?? finished.set(source, startCounting(source).finish()).get(source)!;
}
