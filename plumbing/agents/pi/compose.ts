import type { Json } from "../../jsonl/json.ts";
import type { Stamp } from "../../model/format.ts";
import type { Addition } from "../../model/plan.ts";
import { recallInput } from "../shared/recall_tool.ts";

export const RECALL_TOOL = "pare_recall";

// Pi fails without `usage`, and its terminal UI crashes without `cost`.
const NO_COST = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const NO_USAGE = { ...NO_COST, totalTokens: 0, cost: { ...NO_COST, total: 0 } };

export function compose(addition: Addition, stamp: Stamp): Json[] {
  const { seed, time, model } = stamp;
  const response = (block: Json, stopReason: string): Json =>
    messageRecord(`a${seed.slice(-15)}`, time, {
      role: "assistant",
      content: [block],
      model,
      usage: NO_USAGE,
      stopReason,
    });
  const id = `b${seed.slice(-15)}`;
  switch (addition.kind) {
    case "prompt":
      return [messageRecord(id, time, { role: "user", content: [textNode(addition.text)] })];
    case "answer":
      return [response(textNode(addition.text), "stop")];
    case "note":
      return [{
        type: "custom_message",
        id,
        timestamp: time,
        customType: "pare",
        content: addition.text,
        display: false,
      }];
    case "step": {
      const toolCallId = `call_${seed}`, content = [textNode(addition.output)];
      const recall = stamp.recallTool ? recallInput(addition.command) : undefined, name = recall ? RECALL_TOOL : "bash";
      return [
        response(
          { type: "toolCall", id: toolCallId, name, arguments: recall ?? { command: addition.command } },
          "toolUse",
        ),
        messageRecord(id, time, { role: "toolResult", toolCallId, toolName: name, content, isError: false }),
      ];
    }
  }
}

export function messageRecord(id: string, time: string, message: Json): Json {
  return { type: "message", id, timestamp: time, message: { ...message, timestamp: Date.parse(time) || 0 } };
}

export function textNode(text: string): Json {
  return { type: "text", text };
}
