import { placesOf } from "../model/bodies.ts";
import { isSpoken } from "../model/describe_message.ts";
import { isRemoved, type Plan } from "../model/plan.ts";
import { FORGOTTEN, type Message, type Session } from "../model/session.ts";
import { currentBranch, isSummary } from "../read/current_branch.ts";
import type { CompactedHistory, Needs } from "../storage/needs.ts";

/** History that lies in the source itself, whose snapshot has no id yet. */
export type LeftOut = Omit<CompactedHistory, "source">;

/** The compacted history that `read` may show before a fork: the source's own, what that inherited, or none. */
export function historyAfter(
  source: Session,
  plan: Plan,
  inherited: Needs["history"],
): LeftOut | CompactedHistory | null {
  const { thread, messages } = source, position = thread.findIndex(isSummary);
  if (position < 0) return null;
  const earlier = messages.slice(0, thread[position].index), sent = new Set(thread);
  const mayInherit = inherited === undefined && source.about.origin !== undefined;
  const isLeftOut = (message: Message): boolean => !sent.has(message) && message.blocks.some(isSpoken);
  const isOwn = plan.flat &&
    (mayInherit || earlier.some(({ type }) => type === FORGOTTEN) || currentBranch(source).some(isLeftOut));
  const dropped = isOwn ? earlier.filter((message) => isEdited(plan, message)) : [];
  // A summary, and the prompts that a compaction repeats, stand for that history. If one goes without its original, there
  // is no telling what else must go with it.
  const originals = new Set(placesOf(dropped).map(({ block }) => block.digest));
  const isCutLoose = placesOf(thread.slice(0, position + 1)).some(({ message, at, block }) =>
    isRemoved(plan, message, at) && (block.use === "summary" || (isSpoken(block) && !originals.has(block.digest)))
  );
  if (isCutLoose) return null;
  return isOwn ? { lines: messages.length, dropped: dropped.map(({ index }) => index) } : inherited ?? null;
}

function isEdited({ changes }: Plan, { index }: Message): boolean {
  const change = changes.get(index);
  return change !== undefined && (change.dropped || change.blocks.size > 0);
}
