import type { Linked } from "../../model/format.ts";
import { type Message, UNREADABLE } from "../../model/session.ts";
import type { Facts } from "./describe.ts";

/** A chat is one list. What Cursor sends of it is not known, so all of it counts as live. */
export function link(messages: readonly Message<Facts>[]): Linked<Facts, undefined> {
  let anchor: number | null = null;
  const anchors = messages.map(({ index, type, role, blocks }) => {
    if (blocks.some(({ kind }) => kind === "prompt") || (anchor === null && role === "assistant")) anchor = index;
    return type === UNREADABLE ? null : anchor;
  });
  return { thread: messages.filter(({ type }) => type !== UNREADABLE), anchors, faults: [], links: undefined };
}
