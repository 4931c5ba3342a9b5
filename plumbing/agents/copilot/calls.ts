import { asNumber, asObject, asString, type Json } from "../../jsonl/json.ts";
import type { CallUse, FileChange, Part } from "../../model/block.ts";
import { inputTarget, inputText } from "../shared/call_input.ts";
import { fileChanges, patchedFiles } from "../shared/file_changes.ts";
import { nameTable } from "../shared/name_table.ts";

const USE_OF_TOOL = nameTable<CallUse>({
  read: ["view"],
  search: ["grep", "rg", "glob"],
  run: ["bash", "powershell"],
  poll: ["read_bash", "read_powershell"],
  stop: ["stop_bash", "stop_powershell"],
  edit: ["create", "edit", "apply_patch"],
  plan: ["exit_plan_mode"],
  tasks: ["update_todo"],
  delegate: ["task", "read_agent"],
  reply: ["ask_user"],
  load: ["skill"],
});

const EXIT_CODE = /(?:exited|completed) with exit code (-?\d+)>\s*$/;
const STILL_RUNNING =
  /<command with (?:shellId|id): ([\w-]+) is still running|started in [\w ]*background with shellId: ([\w-]+)/;
const SHELL_STATUS = /\n?<(?:shellId: [\w-]+ completed with|exited with|command with (?:shellId|id):) [^\n]*>\s*$/;
const SAVED_OUTPUT = /^Output too large[^\n]*? Saved to: ([^\n]*copilot-tool-output-[\w-]+\.txt)$/m;
const AGENT_RUNNING = /^Agent (?:started in background|is still running)[^\n]{0,80}?agent_id: ([\w-]+)/;
const PLAN_FILE = /[\\/]session-state[\\/][^\\/]+[\\/]plan\.md$/;
const REFUSAL = /^(?:The )?user (?:rejected|denied|declined)/i;

export function callPart(request: Json): Part {
  const tool = asString(request.name) ?? "", input = request.arguments;
  const { description, mode, shellId, agent_id } = asObject(input);
  const [patched, ...others] = tool === "apply_patch" ? patchedFiles(inputText(input)) : [];
  const target = patched ?? asString(input) ?? inputTarget(input);
  let use = tool === "task" && mode === "background" ? "launch" : USE_OF_TOOL.get(tool);
  if (use === "edit" && !others.length && PLAN_FILE.test(target ?? "")) use = "draft";
  return {
    kind: "call",
    use,
    callId: asString(request.toolCallId),
    tool,
    target,
    otherTargets: others.length ? others : undefined,
    caption: asString(description),
    task: use === "run" ? undefined : asString(shellId ?? agent_id),
    text: inputText(input),
    changes: use === "edit" || use === "draft" ? (): FileChange[] => fileChanges(input) : undefined,
  };
}

/** A tool that failed is answered with its error, whatever its `result` says. */
export function resultText({ success, result, error }: Json): string {
  return asString(success === false ? asObject(error).message : asObject(result).content) ?? "";
}

/** A command counts as a success to the client even when it exits with an error. */
export function resultPart(data: Json): Part {
  const text = resultText(data);
  const code = asNumber(asObject(data.shellExecution).exitCode) ?? EXIT_CODE.exec(text.slice(-80))?.[1];
  const isRefusal = data.success === false && (asObject(data.error).code === "rejected" || REFUSAL.test(text));
  const [, waiting, detached] = STILL_RUNNING.exec(text.slice(-400)) ?? [];
  return {
    kind: "result",
    task: waiting ?? detached ?? AGENT_RUNNING.exec(text)?.[1],
    use: isRefusal ? "reply" : undefined,
    callId: asString(data.toolCallId),
    failed: data.success === false || (code === undefined ? undefined : Number(code) !== 0),
    text,
  };
}

/** The temporary file that holds an output too large to send. A tool can print any text, so the client must say so too. */
export function outputFileOf(data: Json): string | undefined {
  const isSaved = asObject(asObject(data.toolTelemetry).properties).largeOutputHandled === "true";
  return isSaved ? SAVED_OUTPUT.exec(resultText(data))?.[1] : undefined;
}

/** A result without the line in which the client says how its command stands. */
export function unwrap(text: string): string {
  const start = Math.max(0, text.length - 600);
  return text.slice(0, start) + text.slice(start).replace(SHELL_STATUS, "");
}
