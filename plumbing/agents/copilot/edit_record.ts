import { asObject, asObjects, type Json } from "../../jsonl/json.ts";
import { MISSING_OPENING, MISSING_RESULT, STUB_MARK } from "../../model/note.ts";
import type { Correction } from "../../model/plan.ts";
import { resultText } from "./calls.ts";
import { imagesIn } from "./held.ts";
import { type CopilotPart, parts, sentText } from "./parts.ts";

const THINKING = ["reasoningBlocks", "reasoningOpaque", "reasoningText", "encryptedContent"];
/** Fields of a tool's completion that hold its output or its arguments a second time. */
const RESULT_COPIES = ["result", "error", "toolTelemetry", "mcpMeta"];

export function withoutThinking(record: Json): Json {
  const data = Object.entries(asObject(record.data)).filter(([field]) => !THINKING.includes(field));
  return { ...record, data: Object.fromEntries(data) };
}

/** Applies stubs and removals to an event. `texts` has, by block number, the new text or null. */
export function editRecord(record: Json, texts: ReadonlyMap<number, string | null>): void {
  const data = asObject(record.data);
  for (const [at, part] of parts(record).entries()) {
    const text = texts.get(at);
    if (text === undefined) continue;
    if (record.type === "tool.execution_complete") editResult(data, part, text);
    else if (record.type === "user.message") editUserMessage(data, part, text);
    else editOther(data, part, text);
  }
}

/** Gives an event's calls, result and images the ids, names and types that mend them. */
export function correctRecord(record: Json, corrections: ReadonlyMap<number, Correction>): void {
  for (const [at, { kind, node = asObject(record.data) }] of parts(record).entries()) {
    const { callId, tool, mediaType } = corrections.get(at) ?? {};
    if (callId !== undefined && kind !== "image") node.toolCallId = callId;
    if (tool !== undefined) node.name = tool;
    if (mediaType !== undefined) node.mimeType = mediaType;
  }
}

function editResult(data: Json, { kind, node }: CopilotPart, text: string | null): void {
  const images = imagesIn(data);
  if (kind !== "image") return setResult(data, text ?? MISSING_RESULT, []);
  // A result that was stubbed has lost its images already.
  if (!images.includes(node!)) return;
  const content = [resultText(data), text].filter(Boolean).join("\n") || MISSING_RESULT;
  setResult(data, content, images.filter((image) => image !== node));
}

function setResult(data: Json, content: string, images: readonly Json[]): void {
  const { code } = asObject(data.error);
  for (const field of RESULT_COPIES) delete data[field];
  if (data.success === false) data.error = { message: content, code };
  else data.result = { content, binaryResultsForLlm: images.length ? images : undefined };
}

/** The model gets `transformedContent`, and the user sees `content`. */
function editUserMessage(data: Json, { kind, node, text: old }: CopilotPart, text: string | null): void {
  const sent = sentText(data);
  if (kind === "image") {
    data.attachments = asObjects(data.attachments).filter((attachment) => attachment !== node);
    if (text !== null) data.transformedContent = `${sent}\n${text}`;
  } else if (old !== data.content) {
    data.transformedContent = sent.replace(old, () => text ?? "");
  } else {
    const stubs = sent.replace(old, "").split("\n").filter((line) => line.startsWith(STUB_MARK));
    data.content = text ?? "";
    data.transformedContent = stubs.length ? [data.content, ...stubs].join("\n") : undefined;
  }
}

function editOther(data: Json, { kind, use, node }: CopilotPart, text: string | null): void {
  if (kind === "thinking") { for (const field of THINKING) delete data[field]; }
  else if (kind === "call") data.toolRequests = asObjects(data.toolRequests).filter((request) => request !== node);
  else if (use === "summary") data.summaryContent = text ?? MISSING_OPENING;
  else if (kind === "prompt") data.initialMessage = text ?? undefined;
  else data.content = text ?? "";
}
