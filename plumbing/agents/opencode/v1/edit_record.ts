import { asObject, asObjects, isObject, type Json } from "../../../jsonl/json.ts";
import { MISSING_OPENING, MISSING_RESULT } from "../../../model/note.ts";
import type { Change } from "../../../model/plan.ts";
import { correct, leanMetadata } from "../common/edit_record.ts";
import type { OpenCodePart } from "../common/parts.ts";
import { kindOf } from "./describe.ts";
import { parts } from "./parts.ts";

/** Applies a change's stubs, removals and mends to a message. */
export function editRecord(record: Json, change: Change): void {
  const { blocks, unanswered } = change;
  const all = parts(record), wasSent = kindOf(record) === "response";
  const replaced = new Map<Json, Json | null>();
  for (const [at, part] of all.entries()) {
    const text = blocks.get(at), node = part.node!;
    correct(part, at, change);
    if (part.kind === "call" && unanswered.includes(String(node.callID))) answerWithError(node);
    if (text === undefined) continue;
    if (part.file) editFile(node, part.file, text);
    else if (part.kind === "result" && text !== null) editResult(node, text);
    else replaced.set(node, replacement(part, text));
  }
  const nodes = asObjects(record.parts).map((node) => replaced.has(node) ? replaced.get(node) : node).filter(isObject);
  record.parts = nodes;
  if (all.some(({ kind }, at) => kind === "thinking" && blocks.has(at))) nodes.forEach(untieFromThinking);
  // A step that the user stopped is left out once it holds only thinking.
  if (wasSent && kindOf(record) === "skipped") delete asObject(record.info).error;
}

function replacement({ kind, use, node }: OpenCodePart, text: string | null): Json | null {
  if (use === "summary") return { ...node, text: text ?? MISSING_OPENING };
  if (text === null) return null;
  const { id, sessionID, messageID } = node!;
  return kind === "image" ? { id, sessionID, messageID, type: "text", text, synthetic: true } : { ...node, text };
}

function editResult(node: Json, text: string): void {
  const state = asObject(node.state), field = state.status === "error" ? "error" : "output";
  node.state = { ...state, [field]: text, metadata: leanMetadata(state.metadata) };
}

function editFile(node: Json, file: Json, text: string | null): void {
  const state = asObject(node.state), attachments = asObjects(state.attachments).filter((other) => other !== file);
  node.state = { ...state, attachments, output: text === null ? state.output : `${state.output}\n${text}` };
}

function answerWithError(node: Json): void {
  const { input, time } = asObject(node.state), start = asObject(time).start ?? 0;
  node.state = { status: "error", input: asObject(input), error: MISSING_RESULT, time: { start, end: start } };
}

/** OpenAI refuses an item that comes with its id and without the reasoning that led to it. Copilot's is in each part. */
function untieFromThinking({ type, metadata }: Json): void {
  if (type === "reasoning") return;
  for (const provider of asObjects(Object.values(asObject(metadata)))) {
    delete provider.itemId;
    delete provider.reasoningOpaque;
  }
}
