import { asObject, asObjects, asString, isObject, type Json } from "../../jsonl/json.ts";
import type { BlockTraits, CallUse, FileChange, Part, Result, StepUse } from "../../model/block.ts";
import { readRecord } from "../../model/bodies.ts";
import type { Message, Session } from "../../model/session.ts";
import { inputTarget, inputText } from "../shared/call_input.ts";
import { fileChanges } from "../shared/file_changes.ts";
import { nameTable } from "../shared/name_table.ts";
import { recallCommand } from "../shared/recall_tool.ts";
import { isCutSignature, signatureTokens } from "../shared/signature.ts";
import { attachmentText, attachmentTraits, notificationText } from "./attachments.ts";
import { callFlaw, fieldFlaw, typeFlaw } from "./block_rules.ts";
import { RECALL_TOOL } from "./compose.ts";
import { isNotification, notificationPart } from "./notifications.ts";
import { typedCommand, wrapperTraits } from "./wrappers.ts";

/** A part, with the content block that it comes from and the array that holds that. Neither for a whole line's text. */
export type ClaudePart = Part & { readonly node?: Json; readonly list?: unknown[] };

type Outcome = Pick<Result, "failed" | "task">;

const USE_OF_TOOL = nameTable<CallUse>({
  read: ["Read", "NotebookRead"],
  search: ["Grep", "Glob", "LS"],
  run: ["Bash", "PowerShell"],
  poll: ["BashOutput", "TaskOutput"],
  stop: ["KillBash", "KillShell", "TaskStop"],
  edit: ["Edit", "MultiEdit", "Write", "NotebookEdit"],
  plan: ["ExitPlanMode"],
  tasks: ["TodoWrite"],
  task: ["TaskCreate", "TaskUpdate"],
  delegate: ["Agent", "Task"],
  reply: ["AskUserQuestion"],
  load: ["Skill"],
});

const REFUSAL =
  /^(The user doesn't want to|The user (rejected|denied|declined)|User (rejected|denied)|Permission .{0,80}denied\. .*user said)/;
/** Older clients put what the user typed mid-turn at the end of a result. */
const INTERJECTION = /<system-reminder>\s*The user sent /;
const NEW_TASK = /^Task #(\w+) created/;
const IN_BACKGROUND =
  /^(?:Command [^\n]{0,80}background(?:ed by user)? (?:with |\()ID: |Async agent launched[^]{0,300}?\nagentId: |Spawned successfully[^]{0,100}?\nagent_id: |Monitor started \(task |Workflow launched in background\. Task ID: )([\w@-]+)/;
const POLLED =
  /^(?:<(?:retrieval_status|task_id|task_type)>[^<]*<\/\w+>\s*)*<status>(\w+)<\/status>\s*(?:<exit_code>(-?\d+))?/;
const PLAN_FILE = /claude[^\\/]*[\\/]plans[\\/][^\\/]+\.md$/;
const SKILL_OPENING = "Base directory for this skill:";
const PROMPT: BlockTraits = { kind: "prompt" };
const INJECTED: BlockTraits = { kind: "injected" };
const SKILL: BlockTraits = { kind: "injected", use: "skill" };
const SUMMARY: BlockTraits = { kind: "injected", use: "summary" };
const FAILED: Outcome = { failed: true };
const NO_PARTS: ClaudePart[] = [];

export function parts(record: Json): ClaudePart[] {
  switch (record.type) {
    case "user":
    case "assistant":
      return contentParts(record, asObject(record.message).content);
    case "attachment":
      return attachmentParts(record);
    case "system":
      if (record.subtype !== "local_command" || typeof record.content !== "string") return NO_PARTS;
      return [{ kind: "injected", text: record.content, unsent: record.isDisplayOnly === true }];
    default:
      return NO_PARTS;
  }
}

function attachmentParts(record: Json): ClaudePart[] {
  const data = asObject(record.attachment), notification = notificationText(data);
  if (notification !== undefined) return [notificationPart(notification)];
  if (data.type === "queued_command") return contentParts(record, data.prompt);
  const text = attachmentText(record);
  return text === undefined ? NO_PARTS : [{ ...attachmentTraits(data, text), text }];
}

function contentParts(record: Json, content: unknown): ClaudePart[] {
  if (!Array.isArray(content) || !content.length) return [textPart(record, asString(content) ?? "")];
  const found: ClaudePart[] = [];
  for (const node of content) {
    if (!isObject(node)) continue;
    found.push(blockPart(record, node, content));
    if (node.type !== "tool_result" || !Array.isArray(node.content)) continue;
    for (const inner of asObjects(node.content)) {
      if (isMedia(inner)) found.push(imagePart(inner, node.content, asString(node.tool_use_id) ?? ""));
    }
  }
  return found;
}

function isMedia({ type }: Json): boolean {
  return type === "image" || type === "document";
}

function blockPart(record: Json, node: Json, list: unknown[]): ClaudePart {
  switch (node.type) {
    case "text":
      return textPart(record, asString(node.text) ?? "", node, list);
    case "tool_use":
    case "server_tool_use":
    case "mcp_tool_use":
      return callPart(node, list);
    case "tool_result":
      return record.type === "assistant" ? hostedResultPart(node, list) : resultPart(record, node, list);
    case "thinking":
    case "redacted_thinking":
      return thinkingPart(node, list);
    default:
      if (isMedia(node)) return imagePart(node, list);
      if (asString(node.type)?.endsWith("_tool_result")) return hostedResultPart(node, list);
      return { kind: "injected", text: inputText(node), flaw: typeFlaw(node), node, list };
  }
}

function textPart(record: Json, text: string, node?: Json, list?: unknown[]): ClaudePart {
  const flaw = /\S/.test(text) ? node && fieldFlaw(node) : "empty-content";
  if (record.type === "assistant") {
    // The client leaves out its own error messages, and a response with no text.
    const unsent = record.isApiErrorMessage === true;
    return { kind: unsent ? "injected" : "answer", text, unsent, flaw, node, list };
  }
  if (isNotification(text)) return { ...notificationPart(text), node, list };
  const plain = record.isMeta !== true ? PROMPT : text.startsWith(SKILL_OPENING) ? SKILL : INJECTED;
  const traits = record.isCompactSummary === true ? SUMMARY : wrapperTraits(text) ?? plain;
  const typed = traits.kind === "injected" && text.startsWith("<command-") ? typedCommand(text) : undefined;
  return { ...traits, text: typed ?? text, command: typed !== undefined, flaw, node, list };
}

function callPart(node: Json, list: unknown[]): ClaudePart {
  const tool = asString(node.name) ?? "", input = asObject(node.input);
  let use = USE_OF_TOOL.get(tool);
  if (use === "task" && (input.status === "completed" || input.status === "deleted")) use = "task-done";
  if (use === "edit" && PLAN_FILE.test(asString(input.file_path) ?? "")) use = "draft";
  const task = asString(input.taskId ?? input.task_id ?? input.bash_id ?? input.shell_id),
    callId = asString(node.id),
    caption = asString(input.description);
  return {
    kind: "call",
    use,
    callId: callId ?? "",
    hosted: node.type !== "tool_use" || undefined,
    flaw: callFlaw(node),
    tool,
    target: tool === RECALL_TOOL ? recallCommand(input) : inputTarget(input),
    caption,
    task,
    text: inputText(node.input),
    changes: use === "edit" || use === "draft" ? (): FileChange[] => fileChanges(input) : undefined,
    node,
    list,
  };
}

function resultPart(record: Json, node: Json, list: unknown[]): ClaudePart {
  const { content } = node, inner = asObjects(content), failed = node.is_error === true;
  const text = asString(content) ??
    inner.flatMap(({ text, tool_name }) => asString(text ?? tool_name) ?? []).join("\n");
  const empty = inner.some((block) => block.type === "text" && !block.text) || (failed && !text && !inner.length);
  const outcome = failed ? FAILED : outcomeOf(record, text);
  return {
    kind: "result",
    use: inner.some(({ type }) => type === "tool_reference") ? "load" : resultUse(record, text, failed),
    callId: asString(node.tool_use_id) ?? "",
    task: outcome.task,
    failed: outcome.failed,
    flaw: empty ? "empty-error" : fieldFlaw(node),
    text,
    node,
    list,
  };
}

/** How a call ended that the client does not flag as an error. */
function outcomeOf({ toolUseResult }: Json, text: string): Outcome {
  const { interrupted, returnCodeInterpretation, backgroundTaskId } = asObject(toolUseResult);
  // What a command printed before it went to the background comes first in the text.
  const running = asString(backgroundTaskId) ?? IN_BACKGROUND.exec(text)?.[1];
  if (running) return { task: running };
  const [, status, code] = POLLED.exec(text) ?? [];
  if (status === "running" || status === "pending") return { task: "" };
  if (status) return { failed: code ? code !== "0" : status === "failed" || undefined };
  // For some programs the client takes an exit code of 1 for no error.
  return interrupted || returnCodeInterpretation ? {} : { failed: false, task: NEW_TASK.exec(text)?.[1] };
}

function hostedResultPart(node: Json, list: unknown[]): ClaudePart {
  const { content } = node, failed = node.is_error === true || "error_code" in asObject(content);
  const text = asString(asObject(content).text) ?? inputText(content);
  return { kind: "result", callId: asString(node.tool_use_id) ?? "", hosted: true, failed, text, node, list };
}

function resultUse(record: Json, text: string, failed: boolean): StepUse | undefined {
  if (failed && (REFUSAL.test(text) || asString(record.toolDenialKind)?.startsWith("user"))) return "reply";
  if (text.slice(-24).includes("</system-reminder>") && INTERJECTION.test(text)) return "reply";
  return text.startsWith("Async agent launched") || text.startsWith("Spawned successfully") ? "launch" : undefined;
}

function thinkingPart(node: Json, list: unknown[]): ClaudePart {
  const text = asString(node.thinking) ?? "", seal = asString(node.signature ?? node.data) ?? "";
  const flaw = (node.type === "thinking" ? isCutSignature(seal) : !seal) ? "bad-signature" : fieldFlaw(node);
  const opaqueTokens = text ? 0 : signatureTokens(seal);
  return { kind: "thinking", use: "bound", text, opaqueTokens, flaw, node, list };
}

function imagePart(node: Json, list: unknown[], callId?: string): ClaudePart {
  const { type, media_type, data } = asObject(node.source);
  const mediaType = asString(media_type) ?? "", base64 = asString(data) ?? "";
  const image = type === "base64" ? { mediaType, base64, document: node.type === "document" } : undefined;
  return { kind: "image", callId, text: "", image, flaw: fieldFlaw(node), node, list };
}

/** The part of a slash command has what was typed. The model gets the tags in which the client recorded that. */
export function asSent(session: Session, message: Message, parts: readonly Part[]): Part[] {
  return parts.map((part) => {
    if (!part.command) return part;
    const recorded = (part as ClaudePart).node?.text ?? asObject(readRecord(session, message).message).content;
    return { ...part, text: asString(recorded) ?? part.text };
  });
}
