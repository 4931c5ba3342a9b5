import { createHash } from "node:crypto";
import { copilot } from "../../../support/dialects/copilot.ts";
import type { Scratch } from "../../../support/scratch.ts";
import { install, listing, PIXEL } from "../../../support/story.ts";

export const event = (type: string, data: object = {}, more: object = {}) => ({ type, data, ...more });
export const user = (content: string, data: object = {}) =>
  event("user.message", {
    content,
    transformedContent: `<current_datetime>now</current_datetime>\n\n${content}`,
    ...data,
  });
export const answer = (content: string, data: object = {}) =>
  event("assistant.message", { messageId: crypto.randomUUID(), content, ...data });
export const call = (toolCallId: string, name: string, input: unknown) =>
  answer("", { toolRequests: [{ toolCallId, name, arguments: input }] });
export const result = (toolCallId: string, content: string, data: object = {}) =>
  event("tool.execution_complete", {
    toolCallId,
    success: true,
    result: { content, detailedContent: content },
    ...data,
  });
export const step = (id: string, name: string, input: unknown, output: string) => [
  call(id, name, input),
  event("tool.execution_start", { toolCallId: id, toolName: name, arguments: input }),
  result(id, output),
];

const SKILL = "MARK_skill: k3Yq9zLp7Xw2";
const hashOf = (data) => `sha256:${createHash("sha256").update(data).digest("hex")}`;
const ASSET = { assetId: hashOf(Uint8Array.fromBase64(PIXEL)), mimeType: "image/png", byteLength: 70 };
const skillByHash = () =>
  event("skill.context_delivered_ref", { contentId: hashOf(SKILL), prefix: "<skill-context>", source: "skill-care" });
const ofSubagent = (one: object) => ({ ...one, agentId: "helper" });

/** A session with the events that stories lack. Each text that may be sent has a word that starts with `MARK_`. */
export const RARE_EVENTS = [
  event("hook.start", {
    hookInvocationId: "h",
    hookType: "userPromptSubmitted",
    input: { prompt: "MARK_firstPrompt" },
  }),
  user("MARK_firstPrompt"),
  event("skill.invoked", { name: "care", path: "/skills/care/SKILL.md", content: SKILL }),
  skillByHash(),
  answer("MARK_firstAnswer"),
  user("MARK_secondPrompt"),
  call("running", "bash", { command: "make MARK_running" }),
  event("session.compaction_start"),
  event("model.messages_snapshot", { messages: [{ role: "user", content: "MARK_firstPrompt" }] }),
  result("running", "MARK_duringCompaction"),
  event("session.compaction_complete", { success: true, summaryContent: "MARK_summary" }),
  answer("MARK_secondAnswer"),
  event("session.binary_asset", { ...ASSET, type: "image", data: PIXEL }),
  user("MARK_thirdPrompt", { attachments: [{ type: "blob", ...ASSET }] }),
  skillByHash(),
  call("task", "task", { description: "Look around", prompt: "Look" }),
  ofSubagent(
    event("subagent.started", { toolCallId: "task", agentName: "a", agentDisplayName: "a", agentDescription: "" }),
  ),
  ofSubagent(user("MARK_subagentPrompt", { source: "agent-parent" })),
  ofSubagent(answer("MARK_subagentAnswer", { parentToolCallId: "task" })),
  result("task", "MARK_report"),
  ...step("view", "view", { path: "rows.ts" }, listing("readRows", 200)),
  user("MARK_steering", { delivery: "steering" }),
  answer("MARK_thirdAnswer"),
  event("tool.user_requested", { toolCallId: "own", toolName: "local_shell", arguments: { command: "ls" } }),
  result("own", "MARK_ownCommand", { isUserRequested: true }),
  user("MARK_lastPrompt"),
  answer("MARK_lastAnswer"),
];

/** Writes these events after a header, each with an id, a time and a parent. `change` may then damage them. */
export function installEvents(home: Scratch, events: object[], change?: (records) => void): string {
  const linked = ([header]) => {
    const records = [header];
    for (const one of structuredClone(events)) {
      records.push({ ...one, id: crypto.randomUUID(), timestamp: header.timestamp, parentId: records.at(-1).id });
    }
    change?.(records);
    return records;
  };
  return install(home, copilot, [], { change: linked }).path;
}

/** Each makes the client refuse the whole session. They change the records of `RARE_EVENTS`. */
export const DAMAGES = [
  { name: "an id that is no UUID", change: (records) => records.at(-2).id = "last" },
  { name: "an answer without messageId", change: (records) => delete records.at(-1).data.messageId },
  { name: "an event without a time", change: (records) => delete records[5].timestamp },
  { name: "an event without a parent", change: (records) => delete records[6].parentId },
  { name: "a skill whose text is gone", change: (records) => records.splice(3, 1) },
  { name: "no header", change: (records) => records.shift() },
];
