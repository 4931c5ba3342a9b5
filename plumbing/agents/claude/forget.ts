import type { Forgetter } from "../../model/format.ts";
import { digestOf } from "../../model/text.ts";
import { type ClaudeMessage, type Facts, isChained } from "./describe.ts";

/** After a compaction, only the lines that it preserves can be sent again, unless a later line goes back behind it. */
export function forgetter(): Forgetter<Facts> {
  // The digests of the forgotten ids. Two that are equal by chance only cost a second read.
  const forgotten = new Set<number>();
  const isForgotten = (id: string | null | undefined): boolean => typeof id === "string" && forgotten.has(digestOf(id));
  return {
    stillNeeded({ facts: { kind, sidechain, preserved } }, earlier): ClaudeMessage[] | undefined {
      if (kind !== "boundary" || sidechain) return undefined;
      const listed = new Set(preserved?.ids);
      const head = earlier.find(({ id }) => id === preserved?.head)?.index ?? Infinity;
      return earlier.filter((line) => {
        if (!isChained(line)) return line.facts.kind !== "log" && line.facts.kind !== "queue";
        const isNeeded = line.index >= head || listed.has(line.id ?? "");
        if (!isNeeded && line.id !== null) forgotten.add(digestOf(line.id));
        return isNeeded;
      });
    },
    needsForgotten(remembered): boolean {
      const since = remembered.slice(remembered.findLastIndex(({ facts }) => facts.kind === "boundary") + 1);
      const ids = new Set(remembered.map(({ id }) => id));
      const goesBack = (id: string | null | undefined): boolean => !ids.has(id ?? null) && isForgotten(id);
      return goesBack(since.findLast(({ facts }) => facts.kind === "pointer")?.facts.target) ||
        since.some(({ parentId, facts }) => facts.copyOf === undefined && goesBack(parentId));
    },
  };
}
