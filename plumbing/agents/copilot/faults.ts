import type { Fault } from "../../model/fault.ts";
import { missingHeader } from "../shared/missing_header.ts";
import { refusals } from "../shared/refusals.ts";
import { missingFields } from "../shared/required_fields.ts";
import type { CopilotMessage } from "./describe.ts";
import { isSkillReference } from "./held.ts";

/** The damage that is particular to Copilot's sessions. `holders` has the first event that holds each image and skill. */
export function faultsOf(
  events: readonly CopilotMessage[],
  thread: readonly CopilotMessage[],
  holders: ReadonlyMap<string, CopilotMessage>,
): Fault[] {
  const wasAccepted = ({ facts: { kind } }: CopilotMessage): boolean =>
    ["response", "compaction", "cleared"].includes(kind);
  return [
    ...missingHeader(events, "other"),
    ...missingFields(events),
    ...missingSkills(events, holders),
    ...danglingThinking(thread),
    ...refusals(events, wasAccepted),
  ];
}

function missingSkills(events: readonly CopilotMessage[], holders: ReadonlyMap<string, CopilotMessage>): Fault[] {
  const message = "no earlier line has the text of the skill that it names";
  return events
    .filter(({ index, type, facts }) =>
      isSkillReference(type) && (holders.get(facts.names![0]!)?.index ?? Infinity) > index
    )
    .map(({ index }) => ({ code: "missing-field", severity: "error", index, message }));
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
