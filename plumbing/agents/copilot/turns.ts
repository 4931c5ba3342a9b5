import type { Event } from "./describe.ts";
import type { EventKind } from "./kinds.ts";
import type { Owner } from "./link.ts";

const IN_TURN = new Set<EventKind>([
  "prompt",
  "aside",
  "response",
  "result",
  "skill",
  "step-start",
  "step-end",
  "remark",
  "trace",
  "subagent",
]);

/** By index: the index of the prompt that caused the event. Settings, summaries and logs have none. */
export function turnAnchors(events: readonly Event[], owners: ReadonlyMap<Event, Owner>): (number | null)[] {
  const anchors = new Array<number | null>(events.length).fill(null);
  let current: number | null = null;
  for (const event of events) {
    const { index, facts: { kind, steers } } = event;
    if (kind === "cleared") current = null;
    if (!IN_TURN.has(kind)) continue;
    if ((kind === "prompt" && !steers) || (current === null && (kind === "prompt" || kind === "response"))) {
      current = index;
    }
    // A subagent in the background runs on into later turns.
    const call = owners.get(event)?.events[0];
    anchors[index] = call && call.index < index ? anchors[call.index] : current;
  }
  return anchors;
}
