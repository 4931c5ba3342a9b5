import type { Links } from "../../model/agent.ts";
import { type Message, UNREADABLE } from "../../model/session.ts";
import type { Facts } from "./describe.ts";

/** A chat is one list. What Cursor sends of it is not known, so all of it counts as live. */
export function link(messages: readonly Message<Facts>[]): Links<Facts> {
  const thread = messages.filter(({ type }) => type !== UNREADABLE);
  let turn: number | null = null;
  for (const message of thread) {
    const { index, role, blocks } = message;
    if (blocks.some(({ kind }) => kind === "prompt") || (turn === null && role === "assistant")) turn = index;
    message.live = true;
    message.turn = turn;
  }
  return { thread, faults: [] };
}
