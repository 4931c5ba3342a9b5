import { asObject, type Json } from "../../jsonl/json.ts";
import type { Stamp } from "../../model/format.ts";
import type { Addition, NewSession } from "../../model/plan.ts";
import { derivedUuid } from "../shared/ids.ts";
import { recallInput } from "../shared/recall_tool.ts";

/** The model that the client gives the lines that it writes itself. */
export const SYNTHETIC = "<synthetic>";
export const RECALL_TOOL = "mcp__pare__recall";

/** The client passes over a model that it does not know. pare counts this one's tokens as the latest models do. */
const ANY_MODEL = "claude";

export function compose(addition: Addition, stamp: Stamp): Json[] {
  switch (addition.kind) {
    case "prompt":
      return [userRecord(addition.text, stamp)];
    case "answer":
      return [assistantRecord({ type: "text", text: addition.text }, stamp)];
    case "note":
      return [{ ...userRecord(addition.text, stamp), isMeta: true }];
    case "step": {
      const id = `toolu_${stamp.seed}`;
      const input = stamp.recallTool ? recallInput(addition.command) : undefined;
      const tool = input ? { name: RECALL_TOOL, input } : { name: "Bash", input: { command: addition.command } };
      const call = { type: "tool_use", id, ...tool };
      const result = { type: "tool_result", tool_use_id: id, content: addition.output };
      return [assistantRecord(call, stamp), userRecord([result], stamp)];
    }
  }
}

export function userRecord(content: string | Json[], { seed, time }: Stamp): Json {
  return { type: "user", message: { role: "user", content }, uuid: derivedUuid(seed), timestamp: time };
}

export function assistantRecord(block: Json, { seed, time, model = SYNTHETIC }: Stamp): Json {
  const message = {
    id: `msg_${seed}`,
    type: "message",
    role: "assistant",
    model,
    content: [block],
    stop_reason: block.type === "tool_use" ? "tool_use" : "end_turn",
    usage: { input_tokens: 0, output_tokens: 0 },
  };
  return { type: "assistant", message, uuid: derivedUuid(seed, 1), timestamp: time };
}

export function assemble(records: readonly Json[], { id, cwd, branch, origin, time, title }: NewSession): Json[] {
  const envelope = { userType: "external", entrypoint: "cli", cwd, sessionId: id, gitBranch: branch };
  const chain = records.map((record, at) => {
    const message = record.type === "assistant" ? { ...asObject(record.message), model: ANY_MODEL } : record.message;
    return { parentUuid: records[at - 1]?.uuid ?? null, isSidechain: false, ...record, message, ...envelope };
  });
  return [
    { type: "cc-session-fork", origin, forked_at: time },
    ...chain,
    { type: "custom-title", customTitle: title, sessionId: id },
  ];
}
