import type { Json } from "../../jsonl/json.ts";
import type { Stamp } from "../../model/format.ts";
import type { Addition } from "../../model/plan.ts";
import { ASSISTANT, USER } from "./bubble.ts";

/** Always bubbles, since a transcript's lines cannot hold a result. The writer adds the chat's id. */
export function compose(addition: Addition, { seed, time }: Stamp): Json[] {
  const bubbleId = `pare-${seed.slice(-16)}`;
  const bubble = (fields: Json): Json[] => [{ bubble: { bubbleId, timestamp: time, ...fields } }];
  if (addition.kind !== "step") {
    return bubble({ type: addition.kind === "answer" ? ASSISTANT : USER, text: addition.text });
  }
  const rawArgs = JSON.stringify({ command: addition.command });
  return bubble({
    type: ASSISTANT,
    text: "",
    toolFormers: [{ toolCallId: bubbleId, name: "run_terminal_cmd", rawArgs }],
    toolResults: [{ toolCallId: bubbleId, status: "completed", result: addition.output }],
  });
}
