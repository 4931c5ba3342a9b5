import type { Action, Setting, Step, Writer } from "./work.ts";

const MODEL = "claude-opus-4.6";

/** Records work as Copilot CLI does: many small events, with second copies of each call and each result. */
export function copilotWriter({ random, id, cwd, now }: Setting): Writer {
  let leaf: string | null = null;

  function event(type: string, data: object): object {
    const parentId = leaf;
    leaf = random.uuid();
    return { type, data, id: leaf, timestamp: now(), parentId };
  }

  function response(content: string, fields: object = {}): object {
    return event("assistant.message", { messageId: random.uuid(), model: MODEL, content, ...fields });
  }

  function step({ reasoning, remark, action, output }: Step, number: number): object[] {
    const toolCallId = `toolu_${random.hex(24)}`, turnId = String(number), { name, input } = tool(action);
    const blocks = [{ type: "thinking", thinking: "", signature: reasoning }];
    const thinking = { reasoningOpaque: reasoning, reasoningBlocks: { provider: "anthropic-messages", blocks } };
    const toolRequests = [{ toolCallId, name, arguments: input, type: "function" }];
    const result = { content: output, detailedContent: output };
    return [
      event("assistant.turn_start", { turnId }),
      response(remark ?? "", { toolRequests, ...reasoning ? thinking : {} }),
      event("tool.execution_start", { toolCallId, toolName: name, arguments: input, turnId }),
      event("tool.execution_complete", { toolCallId, model: MODEL, turnId, success: true, result }),
      event("assistant.turn_end", { turnId }),
    ];
  }

  const client = { version: 1, producer: "copilot-agent", copilotVersion: "1.0.102" };
  return {
    path: `.copilot/session-state/${id}/events.jsonl`,
    header: [event("session.start", { sessionId: id, ...client, startTime: now(), context: { cwd } })],
    records: ({ prompt, steps, answer }) => [
      event("user.message", {
        content: prompt,
        transformedContent: `<current_datetime>${now()}</current_datetime>\n\n${prompt}`,
      }),
      ...steps.flatMap(step),
      response(answer),
    ],
  };
}

function tool(action: Action): { name: string; input: object } {
  switch (action.tool) {
    case "shell":
      return { name: "bash", input: { command: action.command } };
    case "read":
      return { name: "view", input: { path: action.path } };
    case "edit":
      return { name: "edit", input: { path: action.path, old_str: action.before, new_str: action.after } };
  }
}
