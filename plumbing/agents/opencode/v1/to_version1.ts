import { asObject, asObjects, type Json } from "../../../jsonl/json.ts";
import { NO_TOKENS } from "../header.ts";

/** What every message of 1.x must say about its surroundings. */
export interface Setting {
  readonly cwd: string;
  readonly agent: unknown;
  /** `{providerID, modelID}`. The client goes on with that of the last prompt, and fails if the user lacks it. */
  readonly model: unknown;
}

/** A composed message in the form of 1.x, without ids. */
export function toVersion1({ type, time, text, content, finish }: Json, { cwd, agent, model }: Setting): Json {
  if (type !== "assistant") {
    const synthetic = type === "synthetic" || undefined;
    return { info: { role: "user", time, agent, model }, parts: [{ type: "text", text, synthetic }] };
  }
  const { providerID, modelID } = asObject(model), path = { cwd, root: cwd };
  return {
    info: {
      role: "assistant",
      time,
      providerID,
      modelID,
      mode: agent,
      agent,
      path,
      cost: 0,
      tokens: NO_TOKENS,
      finish,
    },
    parts: asObjects(content).map((node) => node.type === "tool" ? shellPart(node) : node),
  };
}

function shellPart({ id, state, time }: Json): Json {
  const { status, input, content } = asObject(state), { command } = asObject(input), { created } = asObject(time);
  const [{ text: output }] = asObjects(content);
  // The screen shows the output that is in `metadata`.
  const metadata = { output, exit: 0 };
  return {
    type: "tool",
    callID: id,
    tool: "bash",
    state: { status, input, output, title: command, metadata, time: { start: created, end: created } },
  };
}
