import type { BlockKind } from "../model/block.ts";
import { blockTokens, messageTokens } from "../model/context_tokens.ts";
import type { Edit } from "../model/edit.ts";
import { MessageSet } from "../model/message_set.ts";
import { type Session, UNREADABLE } from "../model/session.ts";
import type { CompletePlan } from "./relink.ts";

/** Something that a source has and its fork lacks. */
export interface Removal {
  readonly index: number;
  readonly block: number | null;
  /** The block's kind, or `unreadable` for bytes that are no record. */
  readonly kind: BlockKind | typeof UNREADABLE;
  readonly change: "dropped" | "stubbed";
  readonly reason: string;
}

/** Every block and every unreadable line that a plan takes out, in file order. */
export function removalsOf({ messages }: Session, { edits, plan }: CompletePlan): Removal[] {
  const editsAt = Map.groupBy(edits.filter(({ op }) => op !== "relink" && op !== "flatten"), ({ index }) => index);
  const written = new MessageSet(messages, plan.sequence);
  return messages.flatMap((message): Removal[] => {
    const { index, type, torn, split, blocks } = message, isWritten = written.has(message);
    const change = plan.changes.get(index), own = editsAt.get(index) ?? [];
    const removals: Removal[] = torn || (type === UNREADABLE && !split)
      ? [{ index, block: null, kind: UNREADABLE, change: "dropped", reason: "unreadable-line" }]
      : [];
    for (const [block, { kind }] of blocks.entries()) {
      const text = change?.dropped || !isWritten ? null : change?.blocks.get(block);
      if (text === undefined) continue;
      // Only the mend of a step removes blocks that no edit names.
      const edit = own.find((edit) => edit.block === block) ?? own[0];
      const reason = isWritten ? edit?.reason ?? "tool-pair" : "not-live";
      removals.push({ index, block, kind, change: text === null ? "dropped" : "stubbed", reason });
    }
    return removals;
  });
}

/** What the messages and blocks that these edits are about cost on resume. No two of the edits may overlap. */
export function removedTokens(session: Session, edits: readonly Edit[]): number {
  return edits.reduce((sum, { index, block }) => {
    const message = session.messages[index];
    if (!message.live) return sum;
    return sum + (block === undefined ? messageTokens(session, message) : blockTokens(session, message.blocks[block]));
  }, 0);
}
