import { DROP, type Edit, editOf } from "../../model/edit.ts";
import { MessageSet } from "../../model/message_set.ts";
import { isDropped, type Plan } from "../../model/plan.ts";
import type { Facts, OpenCodeMessage, OpenCodeSession } from "./describe.ts";

/** The header and the thread. The messages that a compaction keeps stay before it, where the client looks for them. */
export function flatten({ messages, thread }: OpenCodeSession): OpenCodeMessage[] {
  const sent = new MessageSet(messages, thread);
  return messages.filter((message) => sent.has(message) || message.facts.kind === "header");
}

export function repairs(session: OpenCodeSession, plan: Plan<Facts>): Edit[] {
  const changedShells = new Set(
    session.messages.flatMap(({ index, facts }) => plan.changes.get(index) ? facts.shell ?? [] : []),
  );
  const reasonToDrop = ({ type, undone, blocks, facts: { kind, shell } }: OpenCodeMessage): string | undefined => {
    // 2.x imports no revert, so these would return.
    if (undone) return "reverted";
    if (kind === "unfinished") return "unfinished";
    // It has the output a second time.
    return type === "shell" && changedShells.has(shell ?? "") && !blocks.length ? "bookkeeping" : undefined;
  };
  return plan.sequence.flatMap((message) => {
    const reason = isDropped(plan, message) ? undefined : reasonToDrop(message);
    return reason ? editOf(session, message, DROP, reason) : [];
  });
}
