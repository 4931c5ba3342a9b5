import { asObject, asObjects, asString, type Json } from "../../jsonl/json.ts";
import type { BlockTraits, Part } from "../../model/block.ts";
import { readRecord } from "../../model/bodies.ts";
import { isNote, STUB_MARK } from "../../model/note.ts";
import type { Message, Session } from "../../model/session.ts";
import { estimateTokens } from "../../tokens/estimate_tokens.ts";
import { isClaude } from "../../tokens/rates.ts";
import { isCutSignature, signatureTokens } from "../shared/signature.ts";
import { callPart, resultPart, resultText } from "./calls.ts";
import { imageOf, imagesIn } from "./held.ts";
import { kindOf } from "./kinds.ts";

/** A part, with the call or image that it comes from. */
export type CopilotPart = Part & { readonly node?: Json };

const NO_PARTS: CopilotPart[] = [];

export function parts(record: Json): CopilotPart[] {
  const data = asObject(record.data);
  switch (kindOf(record)) {
    case "prompt":
      return userParts(data, { kind: "prompt" });
    case "aside":
      return asideParts(record.type, data);
    case "response":
      return responseParts(data);
    case "result": {
      const result = resultPart(data);
      return [result, ...imageParts(data, result.callId)];
    }
    case "compaction":
      return [{ kind: "injected", use: "summary", text: asString(data.summaryContent) ?? "" }];
    case "cleared":
      return typeof data.initialMessage === "string" ? [{ kind: "prompt", text: data.initialMessage }] : NO_PARTS;
    case "skill":
      return [{ kind: "injected", use: "skill", text: asString(data.content) ?? "" }];
    default:
      return NO_PARTS;
  }
}

/** What the model gets in place of a message's `content`: the same, between the time and any reminders. */
export function sentText({ content, transformedContent }: Json): string {
  return asString(transformedContent) ?? asString(content) ?? "";
}

function userParts(data: Json, traits: BlockTraits): CopilotPart[] {
  const text = asString(data.content) ?? "", around = sentText(data).replace(text, "");
  // An image that pare removed leaves a line that is sent and not shown.
  const lines = around.split("\n"), isStubLine = (line: string): boolean => line.startsWith(STUB_MARK);
  const opaqueTokens = estimateTokens(lines.filter((line) => !isStubLine(line)).join("\n"));
  return [
    ...text ? [{ ...traits, text, opaqueTokens }] : [],
    ...imageParts(data),
    ...lines.filter(isStubLine).map((text): CopilotPart => ({ kind: "injected", text })),
  ];
}

function imageParts(data: Json, callId?: string): CopilotPart[] {
  return imagesIn(data).map((node) => ({ kind: "image", callId, text: "", image: imageOf(node), node }));
}

function asideParts(type: unknown, data: Json): CopilotPart[] {
  const text = asString(data.content) ?? "";
  switch (type) {
    case "user.message":
      if (asString(data.source)?.startsWith("skill-")) return userParts(data, { kind: "injected", use: "skill" });
      return userParts(data, { kind: "injected", use: isNote(text) ? "note" : undefined });
    case "tool.execution_complete":
      return [{ kind: "injected", use: "output", text: resultText(data) }];
    case "system.notification":
      return [{ ...notificationTraits(asObject(data.kind)), text }];
    case "session.mode_notice_delivered":
      return [{ kind: "injected", use: "reminder", series: "mode", text }];
    case "skill.context_delivered_ref":
      return [{ kind: "injected", use: "skill", text: (asString(data.prefix) ?? "") + (asString(data.suffix) ?? "") }];
    default:
      return [{ kind: "injected", use: "skill", text }];
  }
}

function notificationTraits(kind: Json): BlockTraits {
  const type = asString(kind.type) ?? "", target = asString(kind.description);
  if (type === "instruction_discovered") return { kind: "injected" };
  const task = type.endsWith("_completed") ? asString(kind.shellId ?? kind.agentId) : undefined;
  if (!type.startsWith("shell_")) {
    return { kind: "injected", use: "report", tool: type.startsWith("agent_") ? undefined : "event", target, task };
  }
  // The notice of a command's end has none of its output, which the model then asks for.
  const failed = typeof kind.exitCode === "number" ? kind.exitCode !== 0 : undefined;
  return { kind: "injected", use: "remark", aboutCall: "", task, failed };
}

/** The client leaves out an answer that is blank. */
function responseParts(data: Json): CopilotPart[] {
  const text = asString(data.content) ?? "", found = thinkingParts(data);
  if (/\S/.test(text)) found.push({ kind: "answer", text });
  for (const node of asObjects(data.toolRequests)) found.push({ ...callPart(node), node });
  return found;
}

/** Thinking is stored twice, so it is one block. Only the Messages API's, in `reasoningBlocks`, is sent again. */
function thinkingParts(data: Json): CopilotPart[] {
  const { provider, blocks } = asObject(data.reasoningBlocks), nodes = asObjects(blocks);
  if (provider === "anthropic-messages" && nodes.length) return [claudeThinking(nodes)];
  if (!nodes.length && !data.reasoningOpaque && !data.reasoningText && !data.encryptedContent) return [];
  const use = isClaude(asString(data.model) ?? "claude") && !data.encryptedContent ? "bound" : undefined;
  return [{ kind: "thinking", use, text: asString(data.reasoningText) ?? "", unsent: true }];
}

function claudeThinking(nodes: readonly Json[]): CopilotPart {
  const sealOf = (node: Json): string => asString(node.signature ?? node.data) ?? "";
  const text = nodes.flatMap(({ thinking }) => asString(thinking) || []).join("\n");
  const withheld = nodes.filter(({ thinking }) => !thinking).map(sealOf).join("");
  const isCut = nodes.some((node) => node.type === "thinking" ? isCutSignature(sealOf(node)) : !sealOf(node));
  const opaqueTokens = signatureTokens(withheld);
  return { kind: "thinking", use: "bound", text, opaqueTokens, flaw: isCut ? "bad-signature" : undefined };
}

/** The client adds the time and its reminders to a prompt, except where a compaction repeats it. */
export function asSent(session: Session, message: Message, parts: readonly Part[]): readonly Part[] {
  if (message.type !== "user.message" || !parts[0]?.text || !message.blocks[0].opaqueTokens) return parts;
  const text = sentText(asObject(readRecord(session, message).data));
  return [{ ...parts[0], text }, ...parts.slice(1).filter(({ kind }) => kind === "image")];
}
