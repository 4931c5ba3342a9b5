import type { CopilotMessage } from "./describe.ts";
import type { LineKind } from "./kinds.ts";
import type { Owner } from "./owners.ts";

const IN_TURN = new Set<LineKind>([
  "prompt",
  "aside",
  "response",
  "result",
  "skill",
  "step-start",
  "step-end",
  "remark",
  "trace",
  "hook",
  "subagent",
]);

/** By index: the index of the prompt that caused the event. Settings, summaries and logs have none. */
export function turnAnchors(
  events: readonly CopilotMessage[],
  owners: ReadonlyMap<CopilotMessage, Owner>,
): (number | null)[] {
  const anchors = new Array<number | null>(events.length).fill(null);
  let current: number | null = null, awaitsAnswer = false, earlyHooks: number[] = [];
  for (const event of events) {
    const { index, facts: { kind, steers, seesPrompt } } = event;
    if (kind === "cleared") current = null;
    if (!IN_TURN.has(kind)) continue;
    const isPrompt = kind === "prompt", isSpeech = isPrompt || kind === "response";
    if ((isPrompt && !steers) || (isSpeech && current === null)) current = index;
    // A subagent in the background runs on into later turns.
    const call = owners.get(event)?.events[0];
    anchors[index] = call && call.index < index ? anchors[call.index] : current;
    if (seesPrompt && !awaitsAnswer) earlyHooks.push(index);
    if (!isSpeech) continue;
    if (isPrompt) { for (const hook of earlyHooks) anchors[hook] = current; }
    earlyHooks = [];
    awaitsAnswer = isPrompt;
  }
  return anchors;
}
