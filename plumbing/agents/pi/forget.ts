import { UNREADABLE } from "../../model/session.ts";
import { type Branch, branchOf } from "./branch.ts";
import { type Cut, cutOf } from "./compaction.ts";
import { type Entry, isState } from "./describe.ts";

/** The compactions before which history has been forgotten. */
const forgetful = new WeakSet<Entry>();
/** The remembered lines of reads in which nothing more can be forgotten, and which are not walked again. */
const settled = new WeakSet<readonly Entry[]>();

/** After a compaction, a flat fork needs only what that keeps, and the settings and state on the way to it. */
export function stillNeeded(entry: Entry, earlier: readonly Entry[]): Entry[] | undefined {
  if (entry.facts.kind !== "compaction" || settled.has(earlier)) return undefined;
  const lines = [...earlier, entry], branch = branchOf(lines), cut = cutOf(lines, branch), { path } = branch;
  if (!isWhole(lines, branch, cut)) return void settled.add(earlier);
  forgetful.add(entry);
  const kept = path.slice(cut.from), ids = new Set(kept.map(({ id }) => id));
  const needed = new Set(path.slice(0, cut.from).filter(isState).concat(kept));
  return earlier.filter((line) => {
    const { kind, target = "" } = line.facts;
    return needed.has(line) || kind === "header" || line.type === UNREADABLE || (kind === "label" && ids.has(target));
  });
}

/** The user can go back to any entry, also to one before a compaction. */
export function needsForgotten(remembered: readonly Entry[]): boolean {
  if (!remembered.some((entry) => forgetful.has(entry))) return false;
  const branch = branchOf(remembered);
  return !isWhole(remembered, branch, cutOf(remembered, branch));
}

/** Whether the path has no gaps but those that forgetting left in compacted history. */
function isWhole(lines: readonly Entry[], { path, breaks }: Branch, { from, dangling }: Cut): boolean {
  const latest = lines.findLast((entry) => forgetful.has(entry));
  if (dangling || (latest && !path.includes(latest))) return false;
  const lastGap = Math.min(latest?.index ?? Infinity, path[from].index);
  return breaks.keys().every(({ index }) => index <= lastGap);
}
