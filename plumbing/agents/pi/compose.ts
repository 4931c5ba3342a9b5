import { asObject, type Json } from "../../jsonl/json.ts";
import type { Stamp } from "../../model/format.ts";
import type { Addition, NewSession } from "../../model/plan.ts";
import { recallInput } from "../shared/recall_tool.ts";
import { usersSettings } from "./folders.ts";
import { NO_USAGE } from "./required.ts";

export const RECALL_TOOL = "pare_recall";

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

/** Pi resumes on the model of the last answer, and warns if it does not know that one. */
export function assemble(records: readonly Json[], { id, cwd, origin, time, title }: NewSession): Json[] {
  const { defaultProvider: provider, defaultModel: model } = usersSettings();
  const entries = [...records, { type: "session_info", id: "title", timestamp: time, name: title }];
  const chain = entries.map(({ type, id, ...fields }: Json, at) => {
    const message = asObject(fields.message);
    if (message.role === "assistant") fields.message = { ...message, provider, model };
    return { type, id, parentId: entries[at - 1]?.id ?? null, ...fields };
  });
  return [{ type: "session", version: 3, id, timestamp: time, cwd, pare: { origin, forked_at: time } }, ...chain];
}
