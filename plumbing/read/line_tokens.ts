import type { Session } from "../model/session.ts";
import { type LineCounter, startLineCounter } from "../tokens/line_counter.ts";
import type { ReadOptions } from "./read_session.ts";

/** Reads a session with `read`, and starts the work of `lineTokens` early, so that it can run beside the indexing. */
export async function readCounting(read: (options: ReadOptions) => Promise<Session>): Promise<Session> {
  let counter: LineCounter | undefined;
  try {
    const session = await read({ onOpen: (source) => counter = startLineCounter(source) });
    session.cache.lineCounter = counter;
    return session;
  } catch (error) {
    counter?.[Symbol.dispose]();
    throw error;
  }
}

/** The whole-line cl100k count of every message, by index. It is counted once for each session. */
export function lineTokens({ source, cache }: Session): Promise<Int32Array> {
  return cache.lineTokens ??= (cache.lineCounter ?? startLineCounter(source)).finish();
}
