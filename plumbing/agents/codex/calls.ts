import { asObject, asString, type Json, parseObject } from "../../jsonl/json.ts";
import type { Call, CallUse, FileChange, Part } from "../../model/block.ts";
import { inputTarget, inputText } from "../shared/call_input.ts";
import { fileChanges, patchedFiles } from "../shared/file_changes.ts";
import { nameTable } from "../shared/name_table.ts";
import { callFlaw } from "./item_rules.ts";

type Purpose = Pick<Call, "use" | "target" | "otherTargets" | "task" | "caption">;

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
const SCRIPT_PHRASE = /(?<=[[,]\s*)(")([\w./-]+ (?:\\.|[^"\\]){1,2000})"(?=\s*[\],])/g;
const SCRIPT_COMMAND = /\bcmd"?\s*:\s*(["'`])((?:\\.|(?!\1)[^\\]){0,20000})(\1)?/gs;

/** A call of any type. One without a `call_id` ran on the provider's side, and has no result. */
export function callPart(item: Json): Part {
  const tool = asString(item.name) ?? String(item.type).replace(/_call$/, "");
  const given = item.input ?? item.arguments ?? item.action ?? item.revised_prompt;
  const input = typeof item.arguments === "string" ? parseObject(item.arguments) ?? given : given;
  const { use, target, otherTargets, task, caption } = purposeOf(tool, input), text = inputText(input);
  return {
    kind: "call",
    use,
    callId: asString(item.call_id),
    tool,
    target,
    otherTargets,
    task,
    changes: use === "edit" ? (): FileChange[] => fileChanges(tool === "exec" ? unescaped(text) : input) : undefined,
    caption: caption ?? asString(asObject(input).justification),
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
  const agent = asString(asObject(input).target ?? asObject(input).id);
  const line = Array.isArray(cmd) ? commandLine(cmd) : asString(cmd);
  if (line !== undefined) {
    const patched = line.startsWith("apply_patch") ? patchPurpose(line) : undefined;
    return patched ?? { use: "run", target: line };
  }
  if (tool === "apply_patch") return patchPurpose(String(patch)) ?? { use: "edit" };
  if (tool === "write_stdin") return stdinPurpose(String(session_id), asString(chars));
  if (tool === "wait" && cell_id !== undefined) return { use: "poll", task: `cell ${cell_id}` };
  if (tool === "wait_agent" || tool === "wait") return { use: "poll" };
  if (tool === "close_agent") return { use: "stop", task: agent };
  if (tool === "followup_task") return { use: "launch", target: agent, task: agent };
  return {
    use: USE_OF_TOOL.get(tool),
    target: tool === "spawn_agent" ? asString(task_name ?? message) : inputTarget(input),
  };
}

function stdinPurpose(task: string, typed: string | undefined): Purpose {
  return typed ? { target: typed, task } : { use: "poll", target: `session ${task}`, task };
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
  const called = Array.from(script.matchAll(SCRIPT_CALL), ([, tool]) => tool), tools = [...new Set(called)];
  const use = tools.map((tool) => USE_OF_TOOL.get(tool)).find(Boolean);
  const patch = tools.includes("apply_patch") ? patchPurpose(script, PATCHED_FILE_IN_SCRIPT) : undefined;
  const unnamed = patch ? called.filter((tool) => tool !== "apply_patch") : called;
  const commands = tools.includes("exec_command") ? commandsIn(script, unnamed) : "";
  if (use && (patch || commands)) {
    const patching = patch && ["apply_patch", patch.target, ...patch.otherTargets ?? []].join(" ");
    return { use, target: patch?.target ?? commands, caption: `$ ${[patching, commands].filter(Boolean).join("; ")}` };
  }
  if (patch) return { ...patch, caption: commands ? `$ ${commands}` : undefined };
  if (commands) return { use: "run", target: commands };
  const polled = use === undefined && tools.includes("write_stdin") ? SCRIPT_SESSION.exec(script)?.[1] : undefined;
  if (polled) return stdinPurpose(polled, SCRIPT_TYPED.exec(script)?.[1]);
  return { use, target: tools.join(", ") || script };
}

/** A script's commands as one, with the names of the calls that they leave out, since those may do anything. */
function commandsIn(script: string, called: readonly string[]): string {
  const literals = [...script.matchAll(SCRIPT_COMMAND)];
  // A script may hold its commands in a list, and give each to one call.
  const listed = literals.length ? [] : [...script.matchAll(SCRIPT_PHRASE)];
  const commands = [...literals, ...listed].map(([, , literal]) => unescaped(literal));
  const others = new Set(called.filter((tool) => tool !== "exec_command"));
  const isPartial = literals.some(({ 0: literal, 3: quote, index }) =>
    !quote || !/^\s*[,}]/.test(script.substr(index + literal.length, 40))
  );
  if (isPartial || called.filter((tool) => tool === "exec_command").length > literals.length) {
    others.add("exec_command");
  }
  return [...commands, ...others].join("; ");
}

function unescaped(literal: string): string {
  return literal.replace(/\\(.)/gs, (_, character) => character === "n" ? "\n" : character === "t" ? "\t" : character);
}
