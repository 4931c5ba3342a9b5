import { asNumber, asObject, asString, isObject, type Json } from "../../../jsonl/json.ts";
import type { CallUse, Part } from "../../../model/block.ts";
import { isNote } from "../../../model/note.ts";
import { isClaude, sealedTokens } from "../../../tokens/rates.ts";
import { inputTarget, inputText } from "../../shared/call_input.ts";
import { fileChanges, patchedFiles } from "../../shared/file_changes.ts";
import { nameTable } from "../../shared/name_table.ts";
import { isCutSignature, sealFlaw, signatureTokens } from "../../shared/signature.ts";

/** A part, with the object that it comes from. An image in a result has the call as `node`, and itself as `file`. */
export type OpenCodePart = Part & { readonly node?: Json; readonly file?: Json };

const USE_OF_TOOL = nameTable<CallUse>({
  read: ["read"],
  search: ["list", "glob", "grep"],
  run: ["bash", "shell"],
  edit: ["edit", "multiedit", "write", "patch", "apply_patch"],
  tasks: ["todowrite"],
  delegate: ["task", "subagent"],
  load: ["skill"],
  reply: ["question"],
});

const REFUSAL_WITH_REASON = "The user rejected permission to use this specific tool call with the following feedback";

const PLAN_FILE = /opencode[\\/]plans?[\\/][^\\/]+\.md$/;
const RUNNING =
  /^<task id="([^"]+)" state="running"|(?:^The subagent is working in|^Command moved to) the background \((?:sessionID|shell ID): ([\w-]+)\)/m;
/** The tag around what a subagent or a command in the background gives at its end. */
const ENDED = /^<(?:subagent|task|shell) (?:id|sessionID)="([^"]+)" state="(?!running)/;

const FILE_HEADING = /^<path>.*<\/path>\n<type>.*<\/type>\n|^Read file .*, lines \d+-\d+\n/;
const TAG = /^<\/?(?:content|entries|subagent|shell|task|task_result|(?:bash|shell)_metadata)(?: .*)?>$/gm;
const BOOKKEEPING = /^(?:task_id: ses_|\(End of file - total |\[showing lines |Full output saved to: ).*/gm;

export function callPart(node: Json, callId: unknown, name: unknown): OpenCodePart {
  const { input } = asObject(node.state), { filePath, patchText, description } = asObject(input);
  const tool = asString(name) ?? "", [patched, ...others] = patchedFiles(asString(patchText) ?? "");
  const target = asString(filePath) ?? patched ?? inputTarget(input);
  let use = USE_OF_TOOL.get(tool);
  if (use === "edit" && !others.length && PLAN_FILE.test(target ?? "")) use = "draft";
  return {
    kind: "call",
    use,
    callId: asString(callId),
    tool,
    target,
    otherTargets: others.length ? others : undefined,
    caption: asString(description),
    text: inputText(input),
    // The input of a call that is still arriving may be text.
    flaw: isObject(input) || !hasResult(node) ? undefined : "bad-arguments",
    changes: use === "edit" || use === "draft" ? () => fileChanges(input) : undefined,
    node,
  };
}

/** A command that exits with an error still counts as completed. */
export function resultPart(node: Json, callId: unknown, text: string): OpenCodePart {
  const { status, metadata } = asObject(node.state), isError = status === "error";
  const exit = asNumber(asObject(metadata).exit), [, tagged, told] = RUNNING.exec(text.slice(0, 200)) ?? [];
  return {
    kind: "result",
    use: isError && text.includes(REFUSAL_WITH_REASON) ? "reply" : undefined,
    callId: asString(callId),
    task: tagged ?? told,
    failed: isError || (exit === undefined ? undefined : exit !== 0),
    text,
    node,
  };
}

export function hasResult({ state }: Json): boolean {
  const { status } = asObject(state);
  return status === "completed" || status === "error";
}

/** The client leaves out a text that is empty. */
export function speechParts(kind: "prompt" | "answer", text: unknown, node?: Json): OpenCodePart[] {
  if (typeof text !== "string" || !text) return [];
  return [{ kind, text, flaw: /\S/.test(text) ? undefined : "empty-content", node }];
}

/** `seal` is what the provider returned with the thinking. */
export function thinkingPart(node: Json, seal: Json, model: unknown): OpenCodePart {
  const text = asString(node.text) ?? "", encrypted = asString(seal.reasoningEncryptedContent);
  // The text is only a summary of what is encrypted.
  if (encrypted) {
    return {
      kind: "thinking",
      text,
      unsent: true,
      opaqueTokens: sealedTokens(encrypted),
      flaw: sealFlaw(encrypted),
      node,
    };
  }
  if (!isClaude(asString(model) ?? "")) return { kind: "thinking", text, node };
  const signature = asString(seal.signature), hidden = text ? "" : signature ?? asString(seal.redactedData) ?? "";
  const opaqueTokens = signatureTokens(hidden);
  const flaw = signature !== undefined && isCutSignature(signature) ? "bad-signature" : undefined;
  return { kind: "thinking", use: "bound", text, opaqueTokens, flaw, node };
}

/** An image or a document, from its base64 or its data URL. */
export function mediaPart(mime: unknown, data: unknown, node: Json, callId?: unknown, file?: Json): OpenCodePart {
  const base64 = asString(data)?.replace(/^data:[^,]*,/, "") ?? "", mediaType = asString(mime) ?? "";
  const image = { mediaType, base64, document: !mediaType.startsWith("image/") };
  return { kind: "image", callId: asString(callId), text: "", image, node, file };
}

/** Text that the client, or pare, added as the user's. */
export function syntheticPart(text: string, node?: Json): OpenCodePart {
  if (isNote(text)) return { kind: "injected", use: "note", text, node };
  const task = ENDED.exec(text)?.[1];
  if (/^<(subagent|task) /.test(text)) return { kind: "injected", use: "report", task, text, node };
  if (text.startsWith("<shell ")) return { kind: "injected", use: "output", task, text, node };
  if (text.startsWith("<system-reminder>")) return { kind: "injected", use: "reminder", series: "mode", text, node };
  const target = /^<path>(.*)<\/path>/.exec(text)?.[1];
  return { kind: "injected", use: target === undefined ? undefined : "snapshot", target, text, node };
}

/** The parts of a message that the client shows and never sends. */
export function unsent(parts: readonly OpenCodePart[]): OpenCodePart[] {
  return parts.map((part) => ({ ...part, unsent: true, opaqueTokens: 0, flaw: undefined }));
}

/** A tool's own output, or a subagent's own words. */
export function unwrap(text: string): string {
  return text.replace(FILE_HEADING, "").replace(TAG, "").replace(BOOKKEEPING, "");
}
