import { asObject, asObjects, asString, isObject, type Json, parseObject } from "../../jsonl/json.ts";
import type { CallUse, Part } from "../../model/block.ts";
import { isNote, isStub } from "../../model/note.ts";
import { inputTarget, inputText } from "../shared/call_input.ts";
import { fileChanges } from "../shared/file_changes.ts";
import { nameTable } from "../shared/name_table.ts";
import { plainBubble, USER } from "./bubble.ts";

/** A part, with the content block, call or result that it comes from. A bubble's text and thinking have none. */
export type CursorPart = Part & { readonly node?: Json };

/** The editor's names, then those in transcripts. */
const USE_OF_TOOL = nameTable<CallUse>({
  read: ["read_file", "read_file_v2", "Read", "ReadFile"],
  search: [
    "grep",
    "grep_search",
    "ripgrep_raw_search",
    "glob_file_search",
    "list_dir",
    "list_dir_v2",
    "Grep",
    "Glob",
  ],
  run: ["run_terminal_cmd", "run_terminal_command_v2", "Shell"],
  edit: ["edit_file", "edit_file_v2", "search_replace", "apply_patch", "write", "Write", "StrReplace", "ApplyPatch"],
  plan: ["create_plan", "CreatePlan"],
  tasks: ["todo_write", "TodoWrite"],
  delegate: ["task_v2", "Task"],
  reply: ["ask_question", "AskQuestion"],
});

const TARGET_KEYS = ["target_file", "targetFile", "relativeWorkspacePath", "glob_pattern", "search_term"];
/** What stands for the model's reasoning at the end of a transcript's text. */
const HIDDEN = "[REDACTED]";
const [QUERY_START, QUERY_END] = ["<user_query>", "</user_query>"];

export function parts(record: Json): CursorPart[] {
  if (isObject(record.bubble)) return bubbleParts(plainBubble(record.bubble));
  return nodesOf(record).map((node) => {
    if (node.type === "tool_use") return callPart(node, node.input);
    if (node.type !== "text") return { kind: "injected", text: inputText(node), node };
    const text = asString(node.text) ?? "";
    return { ...record.role === "user" ? userPart(text) : answerPart(text), node };
  });
}

/** The content blocks of a transcript's line. */
export function nodesOf({ message }: Json): Json[] {
  const { content } = asObject(message);
  return typeof content === "string" ? [{ type: "text", text: content }] : asObjects(content);
}

function bubbleParts({ type, text, thinking, toolFormers, toolResults }: Json): CursorPart[] {
  const said = String(text), found: CursorPart[] = [];
  if (isObject(thinking)) found.push({ kind: "thinking", text: String(thinking.text) });
  if (said.trim()) found.push(type === USER ? userPart(said) : { kind: "answer", text: said });
  return found.concat(
    asObjects(toolFormers).map((call) => callPart(call, decoded(call.rawArgs ?? call.params))),
    asObjects(toolResults).map(resultPart),
  );
}

/** A command that exits with an error still counts as completed. */
function resultPart(node: Json): CursorPart {
  const result = decoded(node.result ?? node.content), { exitCode, exitCodeV2 = exitCode, rejected } = asObject(result);
  const isError = node.status === "error" || node.status === "cancelled" || rejected === true;
  const failed = isError || (typeof exitCodeV2 === "number" ? exitCodeV2 !== 0 : undefined);
  return { kind: "result", callId: asString(node.toolCallId), failed, text: inputText(result), node };
}

/** Arguments and results are stored as JSON inside a string. */
function decoded(value: unknown): unknown {
  return typeof value === "string" && value.startsWith("{") ? parseObject(value) ?? value : value;
}

function userPart(text: string): Part {
  if (isNote(text)) return { kind: "injected", use: "note", text };
  const start = text.indexOf(QUERY_START), end = text.lastIndexOf(QUERY_END);
  if (start >= 0 && end > start) return { kind: "prompt", text: text.slice(start + QUERY_START.length, end).trim() };
  return { kind: text.startsWith("<user_info>") || isStub(text) ? "injected" : "prompt", text };
}

function answerPart(text: string): Part {
  const said = text.endsWith(HIDDEN) ? text.slice(0, -HIDDEN.length).trimEnd() : text;
  return { kind: said ? "answer" : "thinking", text: said };
}

function callPart(node: Json, input: unknown): CursorPart {
  const tool = asString(node.name) ?? "", fields = asObject(input);
  return {
    kind: "call",
    use: USE_OF_TOOL.get(tool),
    callId: asString(node.toolCallId),
    tool,
    target: TARGET_KEYS.map((key) => asString(fields[key])).find(Boolean) ?? inputTarget(input),
    caption: asString(fields.explanation),
    text: inputText(input),
    changes: () => fileChanges(input),
    node,
  };
}
