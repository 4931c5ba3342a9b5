import { asObject, asObjects, asString, type Json } from "../../jsonl/json.ts";

/** A bubble's `type`. */
export const [USER, ASSISTANT] = [1, 2];

/** A time as RFC 3339. Cursor writes both that and milliseconds. */
export function timestampOf(value: unknown): string | undefined {
  const date = new Date(typeof value === "string" || typeof value === "number" ? value : NaN);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString();
}

/**
 * A bubble in excise's form, which lists calls and results apart, and here also holds what they said. The editor's
 * other fields are display state and second copies of the text, which would outlive an edit.
 */
export function plainBubble(bubble: Json): Json {
  const { bubbleId, type, text, timestamp, createdAt, toolFormers, toolResults } = bubble;
  const { text: thought, signature } = asObject(bubble.thinking), step = asObject(bubble.toolFormerData);
  const plain = {
    bubbleId,
    type,
    text: asString(text) ?? "",
    timestamp: timestamp ?? timestampOf(createdAt),
    thinking: thought !== undefined || signature ? { text: asString(thought) ?? "" } : undefined,
  };
  const name = asString(step.name) ?? (step.tool === undefined ? undefined : `tool ${step.tool}`);
  if (name === undefined) return { ...plain, toolFormers: listed(toolFormers), toolResults: listed(toolResults) };
  const toolCallId = step.toolCallId ?? bubbleId, { status } = step, result = step.result ?? step.error;
  const answered = result !== undefined || status === "completed" || status === "error" || status === "cancelled";
  return {
    ...plain,
    toolFormers: [{ toolCallId, name, rawArgs: step.rawArgs || step.params }],
    toolResults: answered ? [{ toolCallId, status, result }] : undefined,
  };
}

function listed(value: unknown): Json[] | undefined {
  const items = asObjects(value);
  return items.length ? items : undefined;
}
