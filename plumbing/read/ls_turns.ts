import { contextTokens } from "../model/context_tokens.ts";
import { messagePreview } from "../model/describe_message.ts";
import type { Session } from "../model/session.ts";
import { type LineCounter, startLineCounter } from "../tokens/line_counter.ts";
import type { ReadOptions } from "./read_session.ts";

/** A turn with its size, as `ls-turns` prints it. */
export type TurnRecord = {
  readonly path: string;
  readonly session_id: string;
  readonly turn: number;
  /** When it began, RFC 3339. */
  readonly timestamp: string | null;
  /** The turn's messages, by which it is selected. They need not be adjacent. */
  readonly indices: readonly number[];
  readonly live_count: number;
  readonly anchor_idx: number;
  readonly start_idx: number;
  readonly end_idx: number;
  readonly msg_count: number;
  readonly tokens: number;
  readonly context_tokens: number;
  readonly has_tool_use: boolean;
  readonly preview: string;
};

/**
 * One record for each turn, in file order.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { readSession } from "../../mod.ts";
 *
 * const session = await readSession("testdata/sample.jsonl");
 * const [first] = await lsTurns(session);
 * assert.match(first.preview, /^Some invoices/);
 * ```
 */
export async function lsTurns(session: Session): Promise<TurnRecord[]> {
  const tokens = await lineTokens(session);
  return session.turns.map(({ number, anchor, messages }) => ({
    path: session.path,
    session_id: session.id,
    turn: number,
    timestamp: anchor.timestamp ?? messages.find(({ timestamp }) => timestamp)?.timestamp ?? null,
    indices: messages.map(({ index }) => index),
    live_count: messages.filter(({ live }) => live).length,
    anchor_idx: anchor.index,
    start_idx: messages[0].index,
    end_idx: messages.at(-1)!.index,
    msg_count: messages.length,
    tokens: messages.reduce((sum, { index }) => sum + tokens[index], 0),
    context_tokens: contextTokens(session, messages),
    has_tool_use: messages.some(({ blocks }) => blocks.some(({ kind }) => kind === "call")),
    preview: messagePreview(session, anchor, 120),
  }));
}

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
