import type { Forgetter } from "../../model/format.ts";
import type { CodexMessage, Facts } from "./describe.ts";
import { carriedOver } from "./flatten.ts";
import { historyOf } from "./history.ts";

/** After a compaction, a flat fork needs only the few earlier lines that it carries over. */
export function forgetter(): Forgetter<Facts> {
  return { stillNeeded, needsForgotten };
}

function stillNeeded(line: CodexMessage, earlier: readonly CodexMessage[]): CodexMessage[] | undefined {
  return line.facts.kind === "compaction" ? carriedOver(historyOf(earlier).standing, true) : undefined;
}

/** A rollback can undo the compaction at which the lines before it were given up. */
function needsForgotten(remembered: readonly CodexMessage[]): boolean {
  return historyOf(remembered).undone.some((lines) => lines.some(({ facts }) => facts.kind === "compaction"));
}
