import { isChanged, isDropped, isRemoved, type Plan } from "../../model/plan.ts";
import type { Place } from "../../model/session.ts";
import type { ClaudeMessage, Facts } from "./describe.ts";
import type { ClaudeSession } from "./link.ts";

const TASK_REMINDERS = new Set<string | undefined>(["task_reminder", "todo_reminder"]);

/** The calls and results that the plan removes for good, rather than folds. */
export function droppedStepBlocks({ messages }: ClaudeSession, plan: Plan<Facts>): Place<Facts>[] {
  const places: Place<Facts>[] = [];
  for (const index of plan.changes.keys()) {
    const message = messages[index];
    for (const [at, block] of message.blocks.entries()) {
      const isStep = block.callId !== undefined && block.kind !== "image" && !plan.folded.has(block.callId);
      if (isStep && isRemoved(plan, message, at)) places.push({ message, at, block });
    }
  }
  return places;
}

/** The lines that repeat or retell something that the plan removes, and are never sent or are written anew. */
export function derivedLines(session: ClaudeSession, plan: Plan<Facts>): Set<ClaudeMessage> {
  const derived = new Set<ClaudeMessage>();
  // A flat fork has none of them, apart from reminders, which a trim drops by itself.
  if (plan.flat) return derived;
  const { messages, links: { chain } } = session, changedCalls = new Set<string | undefined>();
  let firstRemoved = Infinity, firstTask = Infinity;
  for (const index of plan.changes.keys()) {
    const line = messages[index];
    for (const [at, { kind, use, callId }] of line.blocks.entries()) {
      if (kind === "thinking" || !isChanged(plan, line, at)) continue;
      if (callId !== undefined) changedCalls.add(callId);
      if (isRemoved(plan, line, at)) firstRemoved = Math.min(firstRemoved, index);
      if (use === "task" || use === "tasks") firstTask = Math.min(firstTask, index);
      // A mod's compaction writes the conversation a second time.
      let original = chain.ids.get(line.facts.copyOf ?? "");
      for (
        ;
        original && !original.live && !derived.has(original);
        original = chain.ids.get(original.facts.copyOf ?? "")
      ) {
        derived.add(original);
      }
    }
  }
  for (const line of messages) {
    const { index, blocks, facts: { aboutCall, recap } } = line;
    const reportsOnCall = aboutCall !== undefined && !blocks.length && changedCalls.has(aboutCall);
    const listsTasks = index > firstTask && TASK_REMINDERS.has(blocks[0]?.series);
    if (reportsOnCall || listsTasks || (recap && index > firstRemoved)) derived.add(line);
  }
  for (const line of derived) if (line.fixed || isDropped(plan, line)) derived.delete(line);
  return derived;
}
