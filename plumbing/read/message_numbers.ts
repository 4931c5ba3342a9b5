import { conversationOf } from "../model/describe_message.ts";
import type { Message, Session } from "../model/session.ts";

const known = new WeakMap<Session, ReadonlyMap<Message, number>>();

/** The number that `cut` takes for each conversation message. */
export function messageNumbers(session: Session): ReadonlyMap<Message, number> {
  let numbers = known.get(session);
  if (!numbers) known.set(session, numbers = new Map(conversationOf(session).map((message, at) => [message, at + 1])));
  return numbers;
}
