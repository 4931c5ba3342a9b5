// Equal values from two lines are two copies in memory. These functions put the older copy in place of the newer, so
// they change no value: only which strings, facts and blocks are one and the same.
import { isObject } from "../jsonl/json.ts";
import type { Block } from "../model/block.ts";
import type { Message } from "../model/session.ts";

/** A line mostly repeats values of the line before, or of the one before that, which had the same role. */
const LOOK_BACK = 2;

/** For a message that has just been read, and is to follow `earlier`. It saves about 100 bytes a line. */
export function shareWithEarlier(message: Message, earlier: readonly Message[]): void {
  for (let at = Math.max(0, earlier.length - LOOK_BACK); at < earlier.length; at++) {
    const other = earlier[at];
    shareDescription(message, other);
    if (message.parentId === other.id) message.parentId = other.id;
    if (message.blocks[0]?.kind === "result") shareCallId(message.blocks[0], other.blocks.at(-1));
  }
}

/** For a line of a fork that has just been read, and the line that it was made from. */
export function shareWithOrigin(message: Message, origin: Message): void {
  shareDescription(message, origin);
  if (message.id === origin.id) message.id = origin.id;
  if (message.parentId === origin.parentId) message.parentId = origin.parentId;
  const { blocks } = message;
  if (blocks.length === origin.blocks.length && blocks.every((block, at) => isAlike(block, origin.blocks[at]))) {
    message.blocks = origin.blocks;
  }
}

function shareDescription(message: Message, other: Message): void {
  if (message.type === other.type) message.type = other.type;
  if (message.response === other.response) message.response = other.response;
  if (message.timestamp === other.timestamp) message.timestamp = other.timestamp;
  if (isAlike(message.facts, other.facts)) message.facts = other.facts;
}

function shareCallId(result: { callId?: string }, call: Block | undefined): void {
  if (call && result.callId === call.callId) result.callId = call.callId;
}

/** Whether two values are the same, or are plain objects with the same fields. */
function isAlike(one: unknown, other: unknown): boolean {
  if (one === other) return true;
  if (!isObject(one) || !isObject(other)) return false;
  for (const field in one) if (one[field] !== other[field]) return false;
  for (const field in other) if (!(field in one)) return false;
  return true;
}
