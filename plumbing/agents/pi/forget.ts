import type { Forgetter } from "../../model/format.ts";
import { UNREADABLE } from "../../model/session.ts";
import { type Branch, branchOf } from "./branch.ts";
import { type Facts, isState, type PiMessage } from "./describe.ts";
import { type KeptWindow, keptWindow } from "./window.ts";

/** After a compaction, a flat fork needs only what that keeps, and the settings and state on the way to it. */
export class PiForgetter implements Forgetter<Facts> {
  /** The latest compaction before which history has been forgotten. */
  #latest?: PiMessage;
  /** Damage has been met, so nothing more is forgotten. */
  #stopped = false;

  stillNeeded(entry: PiMessage, earlier: readonly PiMessage[]): PiMessage[] | undefined {
    if (entry.facts.kind !== "compaction" || this.#stopped) return undefined;
    const lines = [...earlier, entry], branch = branchOf(lines), window = keptWindow(lines, branch), { path } = branch;
    this.#stopped = !this.#isWhole(branch, window);
    if (this.#stopped) return undefined;
    this.#latest = entry;
    const kept = path.slice(window.from), ids = new Set(kept.map(({ id }) => id));
    const needed = new Set(path.slice(0, window.from).filter(isState).concat(kept));
    return earlier.filter((line) => {
      const { kind, target = "" } = line.facts;
      return needed.has(line) || kind === "header" || line.type === UNREADABLE || (kind === "label" && ids.has(target));
    });
  }

  /** The user can go back to any entry, also to one before a compaction. */
  needsForgotten(remembered: readonly PiMessage[]): boolean {
    if (!this.#latest) return false;
    const branch = branchOf(remembered);
    return !this.#isWhole(branch, keptWindow(remembered, branch));
  }

  /** Whether the path has no gaps but those that forgetting left in compacted history. */
  #isWhole({ path, breaks }: Branch, { from, dangling }: KeptWindow): boolean {
    if (dangling || (this.#latest && !path.includes(this.#latest))) return false;
    const lastGap = Math.min(this.#latest?.index ?? Infinity, path[from].index);
    return breaks.keys().every(({ index }) => index <= lastGap);
  }
}
