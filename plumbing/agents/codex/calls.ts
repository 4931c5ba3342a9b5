import { asObject, asString, type Json, parseObject } from "../../jsonl/json.ts";
import type { CallUse, FileChange, Part, StepUse } from "../../model/block.ts";
import { inputTarget, inputText } from "../shared/call_input.ts";
import { fileChanges, patchedFiles } from "../shared/file_changes.ts";
import { nameTable } from "../shared/name_table.ts";
import { callFlaw } from "./item_rules.ts";

interface Purpose {
  readonly use?: CallUse;
  readonly target?: string;
  readonly otherTargets?: readonly string[];
  readonly task?: string;
}

const USE_OF_TOOL = nameTable<CallUse>({
  tasks: ["update_plan"],
  reply: ["request_user_input", "request_user_input_async", "request_permissions", "send_message_to_user_async"],
  launch: ["spawn_agent"],
  load: ["tool_search"],
});

// In a script the patch is a string literal, so an escape or a quote also ends the name.
const PATCHED_FILE_IN_SCRIPT = /\*\*\* (?:Add|Update|Delete) File: ((?:[^\n\\"`]|\\\\)+)/g;
const SCRIPT_CALL = /\btools\.(\w+)\(/g;
const SCRIPT_SESSION = /\bsession_id"?\s*:\s*(\d+)/;
const SCRIPT_TYPED = /\bchars"?\s*:\s*"((?:\\.|[^"\\]){0,400})/;
const SCRIPT_COMMAND = /\bcmd"?\s*:\s*(["'`])((?:\\.|(?!\1)[^\\]){0,400})/gs;

/** A call of any type. One without a `call_id` ran on the provider's side, and has no result. */
export function callPart(item: Json): Part {
  const tool = asString(item.name) ?? String(item.type).replace(/_call$/, "");
  const given = item.input ?? item.arguments ?? item.action ?? item.revised_prompt;
  const input = typeof item.arguments === "string" ? parseObject(item.arguments) ?? given : given;
  const { use, target, otherTargets, task } = purposeOf(tool, input), text = inputText(input);
  return {
    kind: "call",
    use,
    callId: asString(item.call_id),
    tool,
    target,
    otherTargets,
    task,
    changes: use === "edit" ? (): FileChange[] => fileChanges(tool === "exec" ? unescaped(text) : input) : undefined,
    caption: asString(asObject(input).justification),
    flaw: callFlaw(item, input),
    // Half a character that is escaped inside `arguments` harms nothing.
    text: input !== given && String(given).isWellFormed() ? text.toWellFormed() : text,
  };
}

function purposeOf(tool: string, input: unknown): Purpose {
  if (typeof input === "string") {
    return tool === "exec" ? scriptPurpose(input) : patchPurpose(input) ?? { target: input };
  }
  const { command, cmd = command, input: patch, chars, session_id, cell_id, task_name, message } = asObject(input);
  const line = Array.isArray(cmd) ? commandLine(cmd) : asString(cmd);
  if (line !== undefined) {
    const patched = line.startsWith("apply_patch") ? patchPurpose(line) : undefined;
    return patched ?? { use: "run", target: line };
  }
  if (tool === "apply_patch") return patchPurpose(String(patch)) ?? { use: "edit" };
  if (tool === "write_stdin") return stdinPurpose(String(session_id), asString(chars));
  if (tool === "wait" && cell_id !== undefined) return { use: "poll", task: `cell ${cell_id}` };
  if (tool === "wait_agent" || tool === "wait" || tool === "close_agent") return { use: "poll", task: "agents" };
  return {
    use: USE_OF_TOOL.get(tool),
    target: tool === "spawn_agent" ? asString(task_name ?? message) : inputTarget(input),
  };
}

function stdinPurpose(task: string, typed: string | undefined): Purpose {
  return typed ? { target: typed } : { use: "poll", target: `session ${task}`, task };
}

function commandLine(argv: unknown[]): string {
  return (argv.length === 3 && /^-l?c$/.test(inputText(argv[1])) ? argv.slice(2) : argv).map(inputText).join(" ");
}

function patchPurpose(patch: string, pattern?: RegExp): Purpose | undefined {
  const [target, ...others] = patchedFiles(patch, pattern);
  return target === undefined ? undefined : { use: "edit", target, otherTargets: others.length ? others : undefined };
}

/** `exec` runs JavaScript that calls the other tools, so its purpose is theirs. */
function scriptPurpose(script: string): Purpose {
  const tools = [...new Set(Array.from(script.matchAll(SCRIPT_CALL), ([, tool]) => tool))];
  const use = tools.map((tool) => USE_OF_TOOL.get(tool)).find(Boolean);
  const patch = tools.includes("apply_patch") ? patchPurpose(script, PATCHED_FILE_IN_SCRIPT) : undefined;
  if (patch) return { ...patch, use: use ?? patch.use };
  const commands = Array.from(script.matchAll(SCRIPT_COMMAND), ([, , literal]) => unescaped(literal));
  if (commands.length) return { use: use ?? "run", target: commands.join("; ") };
  const polled = use === undefined && tools.includes("write_stdin") ? SCRIPT_SESSION.exec(script)?.[1] : undefined;
  if (polled) return stdinPurpose(polled, SCRIPT_TYPED.exec(script)?.[1]);
  return { use, target: tools.join(", ") || script };
}

function unescaped(literal: string): string {
  return literal.replace(/\\(.)/gs, (_, character) => character === "n" ? "\n" : character === "t" ? "\t" : character);
}

const HEAD_CHARACTERS = 4000;
const EXIT_CODE = /^(?:Exit code:|Process exited with code) (-?\d+)/m;
const JSON_EXIT_CODE = /"exit_code": ?(-?\d+)/;
const FAILURE = /^(?:(?:\w+ ){1,2}failed\b|aborted\b|failed to |unsupported call|execution error)/;
const REFUSAL = /rejected by (?:the )?user|user (?:rejected|cancelled|declined)/;
const REPORT = /^\{"status":\{"[^"]+":\{"completed":"|^\{"agents":.*"agent_status":\{"completed":"/;

/** What a result's text says of how the call ended. The item has no flag for it. */
export function outcomeOf(text: string): { failed: boolean; use?: StepUse } {
  const head = text.slice(0, HEAD_CHARACTERS), body = head.indexOf("\nOutput:\n");
  const code = EXIT_CODE.exec(head.slice(0, body < 0 ? 200 : body))?.[1] ?? jsonExitCode(text, head);
  if (code) return { failed: code !== "0" };
  const failed = FAILURE.test(head);
  const isBrief = text.length < 200 && body < 0;
  if ((failed || isBrief) && REFUSAL.test(head)) return { failed: true, use: "reply" };
  return { failed, use: REPORT.test(head) ? "delegate" : undefined };
}

/** An early shell tool gives the code at the end of its JSON, and a script prints it among its output. */
function jsonExitCode(text: string, head: string): string | undefined {
  if (head.startsWith('{"output":')) return JSON_EXIT_CODE.exec(text.slice(-100))?.[1];
  return head.startsWith("Script c") ? JSON_EXIT_CODE.exec(head)?.[1] : undefined;
}

const RUNNING = /^(?:Process running with session ID (\d+)|Script running with (cell) ID (\w+))|"session_id": ?(\d+)/m;

/** The process or script that a result says is still running, named as a poll names it. */
export function runningTask(text: string): string | undefined {
  const [, session, cell, cellId, inScript] = RUNNING.exec(text.slice(0, 700)) ?? [];
  return cell ? `cell ${cellId}` : session ?? inScript;
}
