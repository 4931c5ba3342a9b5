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
    for (let at = 0; at < message.blocks.length; at++) {
      const block = message.blocks[at];
      const isStep = block.callId !== undefined && block.kind !== "image" && !plan.folded.has(block.callId);
      if (isStep && isRemoved(plan, message, at)) places.push({ message, at, block });
    }
  }
  return places;
}

/** The lines that repeat or retell something that the plan removes, or are a hook's word on it. */
export function derivedLines(session: ClaudeSession, plan: Plan<Facts>): Set<ClaudeMessage> {
  const dropped = droppedStepBlocks(session, plan), derived = remindersOfTasks(session, dropped);
  const droppedCalls = new Set(dropped.map(({ block }) => block.callId));
  for (const line of dropped.length ? session.messages : []) {
    const { kind, aboutCall } = line.facts;
    if (kind === "hook" && aboutCall !== undefined && droppedCalls.has(aboutCall)) derived.add(line);
  }
  // A flat fork has none of the others.
  if (plan.flat) return derived;
  const { messages, links: { chain } } = session, changedCalls = new Set<string | undefined>();
  let firstRemoved = Infinity;
  for (const index of plan.changes.keys()) {
    const line = messages[index];
    for (const [at, { kind, callId }] of line.blocks.entries()) {
      if (kind === "thinking" || !isChanged(plan, line, at)) continue;
      if (callId !== undefined) changedCalls.add(callId);
      if (isRemoved(plan, line, at)) firstRemoved = Math.min(firstRemoved, index);
      // A mod's compaction writes the conversation a second time.
      let original = chain.ids.get(line.facts.copyOf ?? "");
      while (original && !original.live && !derived.has(original)) {
        derived.add(original);
        original = chain.ids.get(original.facts.copyOf ?? "");
      }
    }
  }
  for (const line of messages) {
    const { index, blocks, facts: { aboutCall, recap } } = line;
    const reportsOnCall = aboutCall !== undefined && !blocks.length && changedCalls.has(aboutCall);
    if (reportsOnCall || (recap && index > firstRemoved)) derived.add(line);
  }
  for (const line of derived) if (line.fixed || isDropped(plan, line)) derived.delete(line);
  return derived;
}

/** A reminder lists the tasks that earlier calls made, which may be in a log. Those of a call that is only folded still stand. */
function remindersOfTasks(session: ClaudeSession, dropped: readonly Place<Facts>[]): Set<ClaudeMessage> {
  const calls = dropped.filter(({ block: { use } }) => use === "task" || use === "tasks" || use === "log");
  if (!calls.length) return new Set();
  const first = calls.reduce((least, { message }) => Math.min(least, message.index), Infinity);
  return new Set(session.messages.slice(first).filter(({ blocks }) => TASK_REMINDERS.has(blocks[0]?.series)));
}
