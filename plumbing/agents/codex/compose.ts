import type { Json } from "../../jsonl/json.ts";
import type { Stamp } from "../../model/format.ts";
import type { Addition } from "../../model/plan.ts";

/** Codex sends the items and shows the events, so a prompt and an answer need one of each. */
export function compose(addition: Addition, { seed, time }: Stamp): Json[] {
  const item = (payload: Json): Json => ({ timestamp: time, type: "response_item", payload });
  const event = (type: string, message: string): Json => ({
    timestamp: time,
    type: "event_msg",
    payload: { type, message },
  });
  const message = (role: string, type: string, text: string): Json =>
    item({ type: "message", role, content: [{ type, text }] });
  switch (addition.kind) {
    case "prompt":
      return [message("user", "input_text", addition.text), event("user_message", addition.text)];
    case "answer":
      return [event("agent_message", addition.text), message("assistant", "output_text", addition.text)];
    case "note":
      // As a user message, Codex would count a note as a turn and keep it through compactions.
      return [message("developer", "input_text", addition.text)];
    case "step": {
      const call_id = `call_${seed}`, input = JSON.stringify({ cmd: addition.command });
      return [
        item({ type: "function_call", name: "exec_command", arguments: input, call_id }),
        item({ type: "function_call_output", call_id, output: addition.output }),
      ];
    }
  }
}
