import type { BlockKind } from "../model/block.ts";
import { readBytes } from "../model/bodies.ts";
import { messageTokens } from "../model/context_tokens.ts";
import { isVisible, messageText } from "../model/describe_message.ts";
import type { Message, Role, Session } from "../model/session.ts";
import { oneLine } from "../model/text.ts";
import { countTokens } from "../tokens/count_tokens.ts";
import { messageAt } from "./address.ts";

const PREVIEW_LENGTH = 400;

/** A message with its text, as `cat-msg` prints it. */
export type MessageRecord = {
  readonly path: string;
  readonly session_id: string;
  readonly index: number;
  readonly id: string | null;
  readonly turn: number | null;
  readonly live: boolean;
  readonly role: Role;
  readonly type: string;
  readonly timestamp: string | null;
  readonly tokens: number;
  readonly context_tokens: number;
  readonly visible: boolean;
  readonly has_tool_use: boolean;
  readonly has_tool_result: boolean;
  readonly tool_use_ids: readonly string[];
  readonly tool_result_ids: readonly string[];
  readonly text: string;
  readonly truncated: boolean;
};

/**
 * One record for each of these messages, by default all. With `preview`, the text is one line of 400 characters.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { readSession } from "../../mod.ts";
 *
 * const session = await readSession("testdata/sample.jsonl");
 * const [{ role, visible }] = catMsg(session, [0]);
 * assert.deepEqual([role, visible], ["user", true]);
 * ```
 */
export function* catMsg(
  session: Session,
  indices?: readonly number[],
  { preview = false }: { preview?: boolean } = {},
): Generator<MessageRecord> {
  for (const message of indices?.map((index) => messageAt(session, index)) ?? session.messages) {
    const { index, id, turn, live, role, type, timestamp, blocks } = message, whole = messageText(session, message);
    const text = preview ? oneLine(whole, PREVIEW_LENGTH) : whole;
    yield {
      path: session.path,
      session_id: session.id,
      index,
      id,
      turn,
      live,
      role,
      type,
      timestamp,
      tokens: countTokens(readBytes(session, message)),
      context_tokens: messageTokens(session, message),
      visible: isVisible(message),
      has_tool_use: blocks.some(({ kind }) => kind === "call"),
      has_tool_result: blocks.some(({ kind }) => kind === "result"),
      tool_use_ids: callIds(message, "call"),
      tool_result_ids: callIds(message, "result"),
      text,
      truncated: preview && text.endsWith("…") && whole.length > PREVIEW_LENGTH,
    };
  }
}

function callIds({ blocks }: Message, wanted: BlockKind): string[] {
  return blocks.flatMap(({ kind, callId }) => kind === wanted ? callId ?? [] : []);
}
