import { type Dialect, PIXEL, type StepSpec } from "../story.ts";

const MODEL = "claude-sonnet-4-5";
const ASSET = { assetId: `sha256:${"6b7fa434".repeat(8)}`, mimeType: "image/png", byteLength: 70 };

function callOf({ tool, target }: StepSpec) {
  if (tool === "bash") return { name: "bash", arguments: { command: target } };
  if (tool === "read") return { name: "view", arguments: { path: target } };
  return { name: "edit", arguments: { path: target, old_str: "before", new_str: "after" } };
}

function reasoning(thinking: string) {
  const signature = `${"signed.".repeat(6)}${thinking.length}`;
  const reasoningBlocks = { provider: "anthropic-messages", blocks: [{ type: "thinking", thinking, signature }] };
  return { reasoningOpaque: signature, reasoningText: thinking, reasoningBlocks };
}

/** Version 1.0, with a Claude model, and a hook that logs every prompt and every result. */
export const copilot: Dialect = {
  name: "copilot",
  path: ({ id }) => `.copilot/session-state/${id}/events.jsonl`,
  records(story, { id: sessionId, cwd, start }) {
    const records: object[] = [];
    const eventId = (index: number) => `${sessionId.slice(0, 8)}-0000-4000-8000-${String(index).padStart(12, "0")}`;
    const now = () => new Date(start + 10_000 * records.length).toISOString();
    const add = (type: string, data: object) => {
      const parentId = records.length ? eventId(records.length - 1) : null;
      records.push({ type, data, id: eventId(records.length), timestamp: now(), parentId });
    };
    const hook = (hookType: string, input: object) =>
      add("hook.start", { hookInvocationId: eventId(records.length), hookType, input });
    let hasAsset = false;
    const image = () => {
      if (!hasAsset) add("session.binary_asset", { ...ASSET, type: "image", data: PIXEL });
      hasAsset = true;
      return ASSET;
    };
    const context = { cwd, gitRoot: cwd, branch: "main" };
    const client = { version: 1, producer: "copilot-agent", copilotVersion: "1.0.102" };
    add("session.start", { sessionId, ...client, startTime: now(), selectedModel: MODEL, context });
    for (const entry of story) {
      if ("summary" in entry) {
        add("session.compaction_start", {});
        add("session.compaction_complete", { success: true, summaryContent: entry.summary });
        continue;
      }
      const { prompt: content } = entry;
      const attachments = entry.image
        ? [{ type: "file", path: "pixel.png", displayName: "pixel.png", ...image() }]
        : [];
      const transformedContent = `<current_datetime>${now()}</current_datetime>\n\n${content}`;
      add("user.message", { content, transformedContent, attachments });
      hook("userPromptSubmitted", { prompt: content });
      for (const [number, { thinking, text = "", steps = [] }] of entry.responses.entries()) {
        const turnId = String(number), messageId = eventId(records.length + 1e9), at = records.length;
        const toolRequests = steps.map((step, n) => ({ toolCallId: `toolu_${at}_${n}`, ...callOf(step) }));
        add("assistant.turn_start", { turnId });
        const thought = thinking === undefined ? {} : reasoning(thinking);
        add("assistant.message", { messageId, model: MODEL, content: text, toolRequests, ...thought });
        for (const { name, ...request } of toolRequests) add("tool.execution_start", { ...request, toolName: name });
        for (const [n, step] of steps.entries()) {
          const binaryResultsForLlm = step.image ? [{ type: "image", ...image() }] : undefined;
          hook("postToolUse", { toolResult: { textResultForLlm: step.result } });
          add("tool.execution_complete", {
            toolCallId: toolRequests[n].toolCallId,
            success: true,
            shellExecution: { exitCode: step.failed ? 1 : 0 },
            result: { content: step.result, detailedContent: step.result, binaryResultsForLlm },
          });
        }
        add("assistant.turn_end", { turnId });
      }
    }
    return records;
  },
};
