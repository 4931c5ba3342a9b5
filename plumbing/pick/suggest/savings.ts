import { placesOf } from "../../model/bodies.ts";
import { blockTokens } from "../../model/context_tokens.ts";
import type { Message, Session } from "../../model/session.ts";
import { pairClosure } from "../../plan/pair_closure.ts";
import { removedTokens } from "../../plan/removals.ts";

/** Context tokens that a cut saves. */
export interface Saving {
  /** Those of the selected messages and their tool pairs. */
  readonly own: number;
  /** With the thinking that `relink` takes too. */
  readonly total: number;
}

/**
 * A function that says what `cut` would save with a selection. `buildFork` gives the same total, at the cost of a pass
 * over the session for each selection.
 */
export function savings(session: Session): (selection: readonly Message[]) => Saving {
  const places = placesOf(session.thread.filter(({ live }) => live));
  const starts = new Map<number, number>(), boundFrom = new Float64Array(places.length + 1);
  for (let position = places.length - 1; position >= 0; position--) {
    const { message, block } = places[position];
    starts.set(message.index, position);
    boundFrom[position] = boundFrom[position + 1] + (block.use === "bound" ? blockTokens(session, block) : 0);
  }
  return (selection) => {
    const gone = new Set<number>();
    const edits = pairClosure(session, selection.map(({ index }) => index), { scope: "pair" });
    for (const { index, block } of edits) {
      const start = starts.get(index), { blocks, role } = session.messages[index];
      if (start === undefined) continue;
      for (const at of block === undefined ? blocks.keys() : [block]) {
        let position = start + at;
        gone.add(position);
        if (role !== "assistant" || blocks[at].kind === "thinking") continue;
        while (places[--position]?.block.kind === "thinking") gone.add(position);
      }
    }
    let first = places.length, unbound = 0;
    for (const position of gone) {
      first = Math.min(first, position);
      if (places[position].block.use !== "bound") unbound += blockTokens(session, places[position].block);
    }
    return { own: removedTokens(session, edits), total: unbound + boundFrom[first] };
  };
}
