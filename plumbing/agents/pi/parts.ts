import { asObject, asObjects, asString, isObject, type Json, parseObject } from "../../jsonl/json.ts";
import type { CallUse, FileChange, Part } from "../../model/block.ts";
import { isNote, isStub, STUB_MARK } from "../../model/note.ts";
import { isClaude, sealedTokens } from "../../tokens/rates.ts";
import { inputTarget, inputText } from "../shared/call_input.ts";
import { fileChanges } from "../shared/file_changes.ts";
import { nameTable } from "../shared/name_table.ts";
import { recallCommand } from "../shared/recall_tool.ts";
import { isCutSignature, sealFlaw, signatureTokens } from "../shared/signature.ts";
import { isCarrier, isOwnCompaction, unpacked } from "./carriers.ts";
import { RECALL_TOOL } from "./compose.ts";
import { isSkipped } from "./describe.ts";

/** A part, with the content block that it comes from. A result's text and a summary have none. */
export type PiPart = Part & { readonly node?: Json };

/** Beyond Pi's own tools, these are the names that its example extensions and the common ones use. */
const USE_OF_TOOL = nameTable<CallUse>({
  read: ["read"],
  search: ["grep", "find", "ls"],
  run: ["bash", "powershell"],
  edit: ["edit", "write"],
  tasks: ["todo"],
  delegate: ["subagent"],
  reply: ["question", "questionnaire", "ask_user"],
});

/** `/skill:NAME REQUEST` is stored as the skill's text, followed by the request. */
export const SKILL_PROMPT = /^(<skill name="([^"]+)" location="[^"]+">\n[^]*?\n<\/skill>)(?:\n\n([^]+))?$/;

const NO_PARTS: PiPart[] = [];

/** Whether a response came through the Responses API, where an item's id ties it to the reasoning before it. */
export function usesItemIds({ api }: Json): boolean {
  return asString(api)?.endsWith("responses") ?? false;
}

/** The object that has an entry's `content`. */
export function bodyOf(record: Json): Json {
  return record.type === "message" ? asObject(record.message) : record;
}

/** Content as blocks, whether it is stored so or as a string. */
export function nodesOf(content: unknown): Json[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : asObjects(content);
}

/** How the text of a `!` command's part starts. Its output follows. */
export function commandLine({ command }: Json): string {
  return `Ran \`${asString(command) ?? ""}\`\n`;
}

export function parts(record: Json): PiPart[] {
  switch (record.type) {
    case "message":
      return messageParts(asObject(record.message));
    case "custom_message":
      return extensionParts(record);
    case "compaction":
    case "branch_summary":
      return isOwnCompaction(record) ? NO_PARTS : summaryParts(record);
    default:
      return isCarrier(record) ? parts(unpacked(record)) : NO_PARTS;
  }
}

function summaryParts({ summary }: Json): PiPart[] {
  return [{ kind: "injected", use: "summary", text: asString(summary) ?? "" }];
}

function messageParts(message: Json): PiPart[] {
  switch (message.role) {
    case "user": {
      const nodes = nodesOf(message.content);
      return nodes.length ? nodes.flatMap(promptParts) : [{ kind: "prompt", text: "", flaw: "empty-content" }];
    }
    case "assistant":
      return nodesOf(message.content).map((node) => responsePart(message, node));
    case "toolResult":
      return resultParts(message);
    case "bashExecution": {
      const text = commandLine(message) + (asString(message.output) ?? "");
      return [{ kind: "injected", use: "output", text, unsent: isSkipped(message) }];
    }
    case "custom":
    case "hookMessage":
      return extensionParts(message);
    case "branchSummary":
    case "compactionSummary":
      return summaryParts(message);
    default:
      return NO_PARTS;
  }
}

function promptParts(node: Json): PiPart | PiPart[] {
  if (node.type === "image") return imagePart(node);
  const text = asString(node.text) ?? "";
  if (text.startsWith(STUB_MARK) || (text.startsWith("<skill name=") && isStub(text) && !SKILL_PROMPT.test(text))) {
    return { kind: "injected", text, node };
  }
  const [, skill, name, request = ""] = SKILL_PROMPT.exec(text) ?? [];
  if (!skill) return { kind: "prompt", text, flaw: /\S/.test(text) ? undefined : "empty-content", node };
  return [{ kind: "injected", use: "skill", text: skill, node }, {
    kind: "prompt",
    text: `/skill:${name} ${request}`.trim(),
    node,
  }];
}

function extensionParts({ content }: Json): PiPart[] {
  return nodesOf(content).map((node) => {
    const text = asString(node.text) ?? "";
    return node.type === "image"
      ? imagePart(node)
      : { kind: "injected", use: isNote(text) ? "note" : undefined, text, node };
  });
}

function responsePart(message: Json, node: Json): PiPart {
  if (node.type === "toolCall") return callPart(node);
  if (node.type === "thinking") return thinkingPart(message, node);
  if (node.type !== "text") return { kind: "injected", text: inputText(node), node };
  const text = asString(node.text) ?? "";
  // Gemini signs its reasoning on a text that may be blank, and wants that text back.
  const isSigned = typeof node.textSignature === "string" && !usesItemIds(message);
  return { kind: "answer", text, flaw: isSigned || /\S/.test(text) ? undefined : "empty-content", node };
}

function callPart(node: Json): PiPart {
  const tool = asString(node.name) ?? "";
  const target = tool === RECALL_TOOL ? recallCommand(node.arguments) : inputTarget(node.arguments);
  // The model loads a skill by reading its file.
  const use = tool === "read" && target?.endsWith("SKILL.md") ? "load" : USE_OF_TOOL.get(tool);
  const changes = use === "edit" ? (): FileChange[] => fileChanges(node.arguments) : undefined;
  const callId = asString(node.id) ?? "", flaw = isObject(node.arguments) ? undefined : "bad-arguments";
  return { kind: "call", use, callId, tool, target, text: inputText(node.arguments), changes, flaw, node };
}

function resultParts(message: Json): PiPart[] {
  const callId = asString(message.toolCallId) ?? "", failed = message.isError === true;
  const texts: string[] = [], images: PiPart[] = [];
  for (const node of nodesOf(message.content)) {
    if (node.type === "image") images.push(imagePart(node, callId));
    else texts.push(asString(node.text) ?? "");
  }
  const text = texts.join("\n"), flaw = failed && !text && !images.length ? "empty-error" : undefined;
  return [{ kind: "result", callId, failed, flaw, text }, ...images];
}

function thinkingPart(message: Json, node: Json): PiPart {
  const text = asString(node.thinking) ?? "", seal = asString(node.thinkingSignature) ?? "";
  if (seal && usesItemIds(message)) {
    // The signature is the whole item, which Pi parses on every request. The text is only a summary of it.
    const item = parseObject(seal), opaqueTokens = sealedTokens(asString(item?.encrypted_content) ?? "");
    const flaw = item ? sealFlaw(asString(item.encrypted_content)) : "bad-signature";
    return { kind: "thinking", text, unsent: opaqueTokens > 0, opaqueTokens, flaw, node };
  }
  if (!isClaude(asString(message.model) ?? "")) return { kind: "thinking", text, node };
  const opaqueTokens = text && !node.redacted ? 0 : signatureTokens(seal);
  // Other APIs that serve Claude need no signature.
  const cut = message.api === "anthropic-messages" && (node.redacted ? !seal : isCutSignature(seal));
  return { kind: "thinking", use: "bound", text, opaqueTokens, flaw: cut ? "bad-signature" : undefined, node };
}

function imagePart(node: Json, callId?: string): PiPart {
  const image = { mediaType: asString(node.mimeType) ?? "", base64: asString(node.data) ?? "" };
  return { kind: "image", callId, text: "", image, node };
}

const REMARK = /\n*(?:Command exited with code \d+|(?:\.\.\. \(|\[)(?:\d+ more lines|Showing lines) [^\n]*)\s*$/;

/** A result without the line in which Pi says how it ended, or how to read on. */
export function unwrap(text: string): string {
  const start = Math.max(0, text.length - 300);
  return text.slice(0, start) + text.slice(start).replace(REMARK, "");
}
