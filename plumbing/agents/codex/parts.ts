import { asObject, asObjects, asString, isObject, type Json } from "../../jsonl/json.ts";
import type { Part } from "../../model/block.ts";
import { sealedTokens } from "../../tokens/rates.ts";
import { inputText } from "../shared/call_input.ts";
import { callPart } from "./calls.ts";
import { contentList, idFlaw, reasoningFlaw } from "./item_rules.ts";
import { outcomeOf } from "./results.ts";
import { isImageLabel, wrapperOf } from "./wrappers.ts";

/** A block with its place in the record. */
export type CodexPart = Part & {
  /** The Responses API item that holds it. */
  readonly item: Json;
  /** Its element of the item's `content` or `output`, unless it is the whole item. */
  readonly node?: Json;
  readonly context?: boolean;
};

export const PASSTHROUGH = "internal_chat_message_metadata_passthrough";
const NO_PARTS: readonly CodexPart[] = [];
const DATA_URL = /^data:([^;,]{0,100});base64,/;

/** The earliest files have no envelope: each line is an item. */
export function isBareItem({ type, payload }: Json): boolean {
  return payload === undefined && typeof type === "string" && /^(?:message|reasoning|\w+_call(?:_output)?)$/.test(type);
}

/** The Responses API item on a line, if it has one. */
export function itemOf(record: Json): Json | undefined {
  return record.type === "response_item" ? asObject(record.payload) : isBareItem(record) ? record : undefined;
}

export function parts(record: Json): readonly CodexPart[] {
  if (record.type === "compacted") return compactedParts(asObject(record.payload));
  const item = itemOf(record);
  if (!item) return NO_PARTS;
  // The reply in which the model wrote a summary.
  return asObject(record.metadata).compaction_output && item.role === "assistant"
    ? itemParts(item).map(({ text, item, node }) => ({ kind: "injected", use: "summary", text, item, node }))
    : itemParts(item);
}

function compactedParts(payload: Json): CodexPart[] {
  if (!Array.isArray(payload.replacement_history)) {
    return [{ kind: "injected", use: "summary", text: asString(payload.message) ?? "", item: payload }];
  }
  return asObjects(payload.replacement_history).flatMap((item, number) =>
    itemParts(item, true).map((part) => part.kind === "image" ? { ...part, promptNumber: number } : part)
  );
}

function itemParts(item: Json, compacted = false): readonly CodexPart[] {
  const type = asString(item.type) ?? "";
  if (type === "message") return messageParts(item, compacted);
  if (type === "reasoning") return [thinkingPart(item)];
  if (type.endsWith("_call")) return [Object.assign(callPart(item), { item })];
  if (type.endsWith("_output")) return resultParts(item);
  if (type === "agent_message") return [mailPart(item)];
  if (!type.includes("compaction")) return NO_PARTS;
  return [{ kind: "injected", use: "summary", text: "", opaqueTokens: encryptedTokens(item), item }];
}

export function messageParts(item: Json, compacted = false): CodexPart[] {
  const { role, content } = item, origins = asObject(item[PASSTHROUGH]).content_item_kinds, found: CodexPart[] = [];
  if (typeof content === "string") {
    const listed = messageParts({ ...item, content: contentList(item) }, compacted);
    return listed.map((part) => ({ ...part, flaw: "bad-content", item, node: undefined }));
  }
  if (!Array.isArray(content)) return found;
  for (const [at, node] of content.entries()) {
    if (!isObject(node)) continue;
    const text = asString(node.text ?? node.refusal);
    if (node.type === "input_image") found.push(imagePart(item, node));
    else if (text === undefined || (role === "user" && isImageLabel(text))) continue;
    else if (role === "assistant") found.push({ kind: "answer", text, flaw: idFlaw(item), item, node });
    else {
      const origin = Array.isArray(origins) ? asString(origins[at]) : undefined;
      found.push({ ...wrapperOf(role, text, origin, compacted), text, item, node });
    }
  }
  return found;
}

function imagePart(item: Json, node: Json): CodexPart {
  const url = asString(node.image_url) ?? "", [prefix, mediaType] = DATA_URL.exec(url.slice(0, 120)) ?? [];
  const image = prefix ? { mediaType, base64: url.slice(prefix.length) } : undefined;
  const flaw = image || node.file_id !== undefined || /^https?:/.test(url) ? undefined : "bad-media";
  return { kind: "image", callId: asString(item.call_id), text: "", image, flaw, item, node };
}

function thinkingPart(item: Json): CodexPart {
  const text = [textOf(item.summary), textOf(item.content)].filter(Boolean).join("\n");
  return { kind: "thinking", text, flaw: reasoningFlaw(item), item };
}

function resultParts(item: Json): CodexPart[] {
  const { output, tools } = item, callId = asString(item.call_id);
  if (tools !== undefined) return [{ kind: "result", use: "load", callId, text: inputText(tools), item }];
  const text = textOf(isObject(output) ? output.content : output), { failed, use, task } = outcomeOf(text);
  const images = asObjects(output).filter(({ type }) => type === "input_image").map((node) => imagePart(item, node));
  return [{ kind: "result", use, callId, failed, task, text, item }, ...images];
}

/** Mail between agents. What starts a subagent's work is its prompt. */
function mailPart(item: Json): CodexPart {
  const text = textOf(item.content), target = asString(item.author);
  const opaqueTokens = asObjects(item.content).reduce((sum, node) => sum + encryptedTokens(node), 0);
  if (text.startsWith("Message Type: NEW_TASK")) return { kind: "prompt", text, opaqueTokens, item };
  const task = text.startsWith("Message Type: FINAL_ANSWER") ? target : undefined;
  return { kind: "injected", use: "report", target, task, text, opaqueTokens, item };
}

function textOf(content: unknown): string {
  return asString(content) ?? asObjects(content).flatMap(({ text }) => asString(text) ?? []).join("\n");
}

function encryptedTokens({ encrypted_content }: Json): number {
  return sealedTokens(asString(encrypted_content) ?? "");
}
