import { type Change, isRemoved, type Plan } from "../model/plan.ts";
import type { Message } from "../model/session.ts";

const NO_BLOCKS: ReadonlyMap<number, string | null> = new Map();
const NONE: readonly never[] = [];

/** A message's change, which is empty at first. */
export function changeOf({ changes }: Plan, { index }: Message): Change {
  let change = changes.get(index);
  if (!change) {
    change = {
      dropped: false,
      blocks: NO_BLOCKS,
      before: NONE,
      after: NONE,
      parentId: undefined,
      fixes: NONE,
      unanswered: NONE,
    };
    changes.set(index, change);
  }
  return change;
}

/** Most changes drop a whole line, so a map is made only when a block needs one. */
export function setBlock(change: Change, at: number, text: string | null): void {
  const own = change.blocks === NO_BLOCKS ? new Map() : change.blocks as Map<number, string | null>;
  change.blocks = own.set(at, text);
}

/** The API refuses an empty message, so a message goes with its last block. */
export function removeBlock(plan: Plan, message: Message, at: number): void {
  const change = changeOf(plan, message);
  const isLast = !message.fixed && message.blocks.every((_, other) => other === at || isRemoved(plan, message, other));
  if (isLast) change.dropped = true;
  else setBlock(change, at, null);
}
