import type { Json } from "../../jsonl/json.ts";
import type { Stamp } from "../../model/format.ts";
import type { Addition } from "../../model/plan.ts";

/** Messages of 2.x. `toVersion1` gives them the other form. */
export function compose(addition: Addition, { seed, time, model = "pare" }: Stamp): Json[] {
  const id = `msg_${seed}`, created = Date.parse(time) || 0;
  // A response that is not completed is left out.
  const completed = { created, completed: created };
  const response = (content: Json, finish: string): Json => ({
    id,
    type: "assistant",
    time: completed,
    agent: "build",
    model: { id: model, providerID: "pare" },
    content: [content],
    finish,
  });
  switch (addition.kind) {
    case "prompt":
      return [{ id, type: "user", time: { created }, text: addition.text }];
    case "note":
      return [{ id, type: "synthetic", time: { created }, text: addition.text }];
    case "answer":
      return [response({ type: "text", text: addition.text }, "stop")];
    case "step": {
      const input = { command: addition.command }, content = [{ type: "text", text: addition.output }];
      const state = { status: "completed", input, content, metadata: { exit: 0 } };
      return [response({ type: "tool", id: `call_${seed}`, name: "shell", state, time: completed }, "tool-calls")];
    }
  }
}
