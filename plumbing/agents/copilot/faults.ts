import type { Fault } from "../../model/fault.ts";
import { UNREADABLE } from "../../model/session.ts";
import { refusals } from "../shared/refusals.ts";
import type { CopilotMessage } from "./describe.ts";
import { isSkillReference } from "./held.ts";

/** The damage that is particular to Copilot's sessions. `holders` has the first event that holds each image and skill. */
export function faultsOf(
  events: readonly CopilotMessage[],
  thread: readonly CopilotMessage[],
  holders: ReadonlyMap<string, CopilotMessage>,
): Fault[] {
  const faults = missingHeader(events);
  for (const { index, type, facts: { names, lacks } } of events) {
    const lacksSkill = isSkillReference(type) && (holders.get(names![0]!)?.index ?? Infinity) > index;
    const missing = lacksSkill ? "skill text" : lacks;
    if (missing) faults.push(missingFieldAt(index, `the event has no valid ${missing}`));
  }
  const wasAccepted = ({ facts: { kind } }: CopilotMessage): boolean =>
    ["response", "compaction", "cleared"].includes(kind);
  return faults.concat(danglingThinking(thread), refusals(events, wasAccepted));
}

function missingFieldAt(index: number, message: string): Fault {
  return { code: "missing-field", severity: "error", index, message };
}

function missingHeader(events: readonly CopilotMessage[]): Fault[] {
  const first = events.find(({ type }) => type !== UNREADABLE);
  return first && first.facts.kind !== "header"
    ? [missingFieldAt(first.index, "no `session.start` comes before it")]
    : [];
}

function danglingThinking(thread: readonly CopilotMessage[]): Fault[] {
  return thread
    .filter(({ blocks: [first, second] }) => first.kind === "thinking" && !second && first.textTokens > 0)
    .map(({ index }) => ({
      code: "dangling-thinking",
      severity: "error",
      index,
      block: 0,
      message: "the response holds nothing but thinking",
    }));
}
