import type { Json } from "../../jsonl/json.ts";
import type { Stamp } from "../../model/format.ts";
import type { Addition, NewSession } from "../../model/plan.ts";
import { currentHome, defaultProvider } from "./folders.ts";

/** Codex sends the items and shows the events, so a prompt and an answer need one of each. */
export function compose(addition: Addition, { seed, time, shell }: Stamp): Json[] {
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
      const call_id = `call_${seed}`, call = shellCall(addition.command, shell);
      return [item({ ...call, call_id }), item({ type: `${call.type}_output`, call_id, output: addition.output })];
    }
  }
}

/** Which shell tool Codex offers depends on its version and the model, and a model copies the calls that it sees. */
function shellCall(command: string, name: string | undefined): Json {
  const call = (name: string, input: Json): Json => ({ type: "function_call", name, arguments: JSON.stringify(input) });
  switch (name) {
    case "exec": {
      const input = `text((await tools.exec_command({ cmd: ${JSON.stringify(command)} })).output);`;
      return { type: "custom_tool_call", name, input };
    }
    case "shell":
      return call(name, { command: ["bash", "-lc", command] });
    case "shell_command":
      return call(name, { command });
    default:
      return call("exec_command", { cmd: command });
  }
}

/** Codex adds its own instructions. Its terminal UI goes on only with a provider that the user has configured. */
export function assemble(records: readonly Json[], { id, cwd, branch, origin, time, title }: NewSession): Json[] {
  const payload = {
    id,
    timestamp: time,
    cwd,
    originator: "pare",
    cli_version: "0.0.0",
    source: "cli",
    model_provider: defaultProvider(currentHome()),
    git: branch === undefined ? undefined : { branch },
    pare: { origin, forked_at: time, title },
  };
  return [{ timestamp: records[0].timestamp, type: "session_meta", payload }, ...records];
}
