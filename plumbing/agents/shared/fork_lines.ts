import type { Block } from "../../model/block.ts";
import type { ForkLine } from "../../model/format.ts";
import type { Addition, Fork, Plan } from "../../model/plan.ts";
import type { Message, Session } from "../../model/session.ts";
import { digestOf } from "../../model/text.ts";

/** The lines of a fork, in order. Every agent's fork is written by this one walk. */
export function* forkLines(session: Session, plan: Plan, fork: Fork): Generator<ForkLine> {
  const { format } = session.agent, writer = format.writer(session, plan, fork);
  const { model } = session.about, runs = ({ use }: Block): boolean => use === "run";
  const shell = session.thread.findLast(({ blocks }) => blocks.some(runs))?.blocks.findLast(runs)?.tool;
  let time = fork.time;
  function* added(additions: readonly Addition[], host: Message, side: "before" | "after"): Generator<ForkLine> {
    for (const [number, addition] of additions.entries()) {
      const seed = derivedHex([session.id, host.id ?? "", `${side} ${number}`], host.index, 30);
      const stamp = { seed, time, model, shell, recallTool: fork.recallTool };
      yield* writer.added(format.compose(addition, stamp), host, side);
    }
  }
  yield* writer.opening?.() ?? [];
  for (const message of plan.sequence) {
    const change = plan.changes.get(message.index);
    time = message.timestamp ?? time;
    if (change?.before.length) yield* added(change.before, message, "before");
    if (change?.dropped) writer.dropped?.(message);
    else yield* writer.survivor(message);
    if (change?.after.length) yield* added(change.after, message, "after");
  }
  yield* writer.closing?.() ?? [];
}

/**
 * Hex digits for the id of a line that pare adds beside the message at `index`. A plan always gives the same ids. They
 * end in the index, since hashes alone would collide among the notes of a huge session.
 */
export function derivedHex(seed: readonly string[], index: number, length: number): string {
  let hex = "";
  for (let hash = index; hex.length < length;) {
    for (const part of seed) hash = digestOf(`${hash} ${part}`);
    hex += (hash >>> 2).toString(16).padStart(7, "0");
  }
  return hex.slice(0, length - 8) + index.toString(16).padStart(8, "0");
}
