import { asObject, asObjects, asString, type Json } from "../../jsonl/json.ts";
import type { BlockTraits } from "../../model/block.ts";
import { hashOf } from "../../model/bodies.ts";
import { isNotification } from "./notifications.ts";

const LISTINGS = new Set(["skill_listing", "agent_listing_delta", "deferred_tools_delta", "mcp_instructions_delta"]);

/** Set-up that follows the first prompt or a compaction, and is not that turn's doing. */
const SETTINGS = new Set([
  "environment",
  "model",
  "date",
  "instructions",
  "nested_memory",
  "invoked_skills",
  ...LISTINGS,
  "deferred_tools_record",
  "remote_session_change",
  "session_context",
  "prompt_snapshot",
  "compact_file_reference",
]);

/** Records that are not sent as messages. */
const UNSENT = new Set([
  "prompt_snapshot",
  "deferred_tools_record",
  "session_context",
  "command_permissions",
  "thinking_stripped",
  "goal_status",
  "hook_system_message",
  "hook_cancelled",
  "hook_non_blocking_error",
  "hook_permission_decision",
]);

const SNAPSHOTS = new Set(["file", "directory", "edited_text_file", "diagnostics", "selected_lines_in_ide"]);

const REMINDERS = new Set([
  "token_usage",
  "budget_usd",
  "date_change",
  "opened_file_in_ide",
  "output_style",
]);

function isReminder(type: string): boolean {
  return REMINDERS.has(type) || type.endsWith("_reminder");
}

/** For types whose data holds more than is sent: the fields that are. */
const SENT_FIELDS = new Map<unknown, readonly string[]>([
  ["hook_success", ["content"]],
  ["hook_additional_context", ["hookName", "content"]],
  ["skill_listing", ["content"]],
  ["agent_listing_delta", ["addedLines"]],
  ["deferred_tools_delta", ["addedLines"]],
  ["mcp_instructions_delta", ["addedBlocks"]],
]);

/** The text of a queued task notification. Other queued commands are prompts typed mid-turn. */
export function notificationText({ type, commandMode, prompt }: Json): string | undefined {
  const text = type === "queued_command" ? asString(prompt) : undefined;
  return commandMode === "task-notification" || isNotification(text ?? "") ? text : undefined;
}

export function attachmentLineKind(record: Json): "setting" | "hook" | "message" | "notification" {
  const data = asObject(record.attachment), type = asString(data.type) ?? "";
  if (SETTINGS.has(type)) return "setting";
  if (type.startsWith("hook_")) return "hook";
  return notificationText(data) === undefined ? "message" : "notification";
}

/** What the model reads of an attachment: `rendered`, else about what the client will render from the data. */
export function attachmentText({ rendered, attachment }: Json): string | undefined {
  if (Array.isArray(rendered)) return stringsIn(asObjects(rendered).map(({ content }) => content)) || undefined;
  const data = asObject(attachment), { type } = data;
  if (UNSENT.has(asString(type) ?? "")) return undefined;
  // Only these two hooks' plain output reaches the model.
  if (type === "hook_success" && !/^(SessionStart|UserPromptSubmit)$/.test(asString(data.hookEvent) ?? "")) {
    return undefined;
  }
  if (type === "task_reminder") {
    return `Tasks: ${stringsIn(asObjects(data.content).map(({ status, subject }) => [status, subject]))}`;
  }
  const text = stringsIn(SENT_FIELDS.get(type)?.map((field) => data[field]) ?? data);
  return text || (typeof type === "string" && isReminder(type) ? type : undefined);
}

function stringsIn(value: unknown): string {
  if (typeof value !== "object" || value === null) return asString(value) ?? "";
  const values = Array.isArray(value) ? value : textFieldsOf(asObject(value));
  let text = "";
  for (const inner of values) {
    const more = stringsIn(inner);
    if (more) text = text ? `${text}\n${more}` : more;
  }
  return text;
}

/** An attached image or document is not text. */
function textFieldsOf(object: Json): unknown[] {
  const names = Object.keys(object).filter((name) => name !== "base64" && name !== "data" && name !== "type");
  return names.sort().map((name) => object[name]);
}

export function attachmentTraits(data: Json, text: string): BlockTraits {
  const tool = asString(data.type) ?? "", states = statedBy(tool, data);
  if (SNAPSHOTS.has(tool)) return { kind: "injected", use: "snapshot", tool, target: asString(data.filename) };
  if (isReminder(tool)) return { kind: "injected", use: "reminder", tool, states, series: tool };
  if (tool === "invoked_skills") return { kind: "injected", use: "skill", tool };
  if (LISTINGS.has(tool)) return { kind: "injected", use: "listing", tool };
  if (tool !== "hook_success" && tool !== "hook_additional_context") return { kind: "injected", tool, states };
  const event = asString(data.hookEvent) ?? "";
  if (event.includes("ToolUse")) return { kind: "injected", use: "remark", tool, aboutCall: asString(data.toolUseID) };
  // A hook that runs for each prompt speaks of that prompt. Any other may give instructions, which only a repeat supersedes.
  const subject = event === "UserPromptSubmit" ? asString(data.command) ?? "" : hashOf(text);
  return { kind: "injected", use: "reminder", tool, series: `${tool} ${subject}` };
}

function statedBy(type: string, { content }: Json): "plan" | "tasks" | undefined {
  if (type === "plan_file_reference") return "plan";
  const isList = type === "task_reminder" || type === "todo_reminder";
  return isList && asObjects(content).some(({ status }) => status !== "completed") ? "tasks" : undefined;
}
