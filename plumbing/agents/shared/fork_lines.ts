import type { Block } from "../../model/block.ts";
import type { ForkLine } from "../../model/format.ts";
import type { Addition, Fork, Plan } from "../../model/plan.ts";
import type { Message, Session } from "../../model/session.ts";
import { seedBeside } from "./ids.ts";

/** The lines of a fork, in order. Every agent's fork is written by this one walk. */
export function* forkLines(session: Session, plan: Plan, fork: Fork): Generator<ForkLine> {
  const { format } = session.agent, writer = format.writer(session, plan, fork);
  const { model } = session.about, runs = ({ use }: Block): boolean => use === "run";
  const shell = session.thread.findLast(({ blocks }) => blocks.some(runs))?.blocks.findLast(runs)?.tool;
  let time = fork.time;
  function* added(additions: readonly Addition[], host: Message, side: "before" | "after"): Generator<ForkLine> {
    for (const [number, addition] of additions.entries()) {
      const seed = seedBeside(session, host, `${side} ${number}`);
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
