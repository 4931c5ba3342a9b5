import type { BlockKind } from "../model/block.ts";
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

/** Every block and every unreadable line that a plan which is not flat takes out, in file order. */
export function removalsOf({ messages }: Session, { edits, plan }: CompletePlan): Removal[] {
  const editsAt = Map.groupBy(edits.filter(({ op }) => op !== "relink"), ({ index }) => index);
  return messages.flatMap(({ index, type, torn, blocks }): Removal[] => {
    const change = plan.changes.get(index), own = editsAt.get(index) ?? [];
    const removals: Removal[] = torn || type === UNREADABLE
      ? [{ index, block: null, kind: UNREADABLE, change: "dropped", reason: "unreadable-line" }]
      : [];
    for (const [block, { kind }] of blocks.entries()) {
      const text = change?.dropped ? null : change?.blocks.get(block);
      if (text === undefined) continue;
      // Only the mend of a step removes blocks that no edit names.
      const reason = (own.find((edit) => edit.block === block) ?? own[0])?.reason ?? "tool-pair";
      removals.push({ index, block, kind, change: text === null ? "dropped" : "stubbed", reason });
    }
    return removals;
  });
}
