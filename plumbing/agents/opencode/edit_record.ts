import { asObject, asObjects, isObject, type Json } from "../../jsonl/json.ts";
import { MISSING_OPENING, MISSING_RESULT } from "../../model/note.ts";
import type { Change } from "../../model/plan.ts";
import { argumentsObject } from "../shared/call_input.ts";
import { infoOf, kindOf, type Version, versionOf } from "./describe.ts";
import { type OpenCodePart, parts } from "./parts.ts";

/** The fields of a message that list its parts. */
const LISTS: Record<Version, readonly string[]> = { 1: ["parts"], 2: ["content", "files", "skills"] };

/** Applies a change's stubs, removals and mends to a message. */
export function editRecord(record: Json, change: Change): void {
  const version = versionOf(record), all = parts(record), wasSent = kindOf(record) === "response";
  const removed = new Set<Json | undefined>();
  for (const [at, part] of all.entries()) {
    const text = change.blocks.get(at), { kind, use, node, file } = part;
    if (node && kind === "call") mendCall(node, version, part, at, change);
    if (node) correctMediaType(file ?? node, change.corrections?.get(at)?.mediaType);
    if (text === undefined) continue;
    if (!node) editField(record, at, text);
    else if (file) removeFile(node, version, file, text);
    else if (use === "summary") node.text = text ?? MISSING_OPENING;
    else if (text === null) removed.add(node);
    else if (kind === "result") stubResult(node, version, text);
    else stubNode(node, version, part, text);
  }
  removeNodes(record, removed);
  if (all.some(({ kind }, at) => kind === "thinking" && change.blocks.has(at))) untieFromThinking(record);
  // 1.x leaves out a step that the user stopped once it holds only thinking.
  if (version === 1 && wasSent && kindOf(record) === "skipped") delete infoOf(record).error;
}

export function withoutThinking(record: Json): Json {
  const copy = { ...record };
  removeNodes(copy, new Set(parts(record).filter(({ use }) => use === "bound").map(({ node }) => node)));
  return copy;
}

function removeNodes(record: Json, nodes: ReadonlySet<Json | undefined>): void {
  for (const list of LISTS[versionOf(record)]) {
    if (list in record) record[list] = asObjects(record[list]).filter((node) => !nodes.has(node));
  }
}

/** A result has no id of its own: it lies in its call. */
function mendCall(call: Json, version: Version, { flaw }: OpenCodePart, at: number, change: Change): void {
  const { callId, tool } = change.corrections?.get(at) ?? {}, state = asObject(call.state);
  const [idField, nameField] = "callID" in call ? ["callID", "tool"] : ["id", "name"];
  if (callId !== undefined) call[idField] = callId;
  if (tool !== undefined) call[nameField] = tool;
  if (flaw === "bad-arguments" && change.fixes.includes(flaw)) state.input = argumentsObject(state.input);
  if (change.unanswered.includes(String(call[idField]))) call.state = unansweredState(state, version);
}

function unansweredState(state: Json, version: Version): Json {
  const input = asObject(state.input), start = asObject(state.time).start ?? 0;
  if (version === 1) return { status: "error", input, error: MISSING_RESULT, time: { start, end: start } };
  return { status: "error", input, error: { type: "aborted", message: MISSING_RESULT } };
}

function correctMediaType(image: Json, mediaType: string | undefined): void {
  if (mediaType === undefined) return;
  image.mime = mediaType;
  for (const field of ["url", "uri"]) {
    const url = image[field];
    if (typeof url === "string") image[field] = url.replace(/^data:[^;,]*/, `data:${mediaType}`);
  }
}

/** Edits a part that is a field of the message itself, as only 2.x has. */
function editField(record: Json, at: number, text: string | null): void {
  if (record.type === "shell") {
    const output = text ?? "";
    record.output = { output, cursor: output.length, size: output.length, truncated: false };
  } else if (record.type !== "compaction") record.text = text ?? "";
  else if (at > 0) record.metadata = { ...asObject(record.metadata), recent: text ?? undefined };
  else Object.assign(record, { summary: text ?? MISSING_OPENING, native: undefined });
}

/** Takes an image out of a result, and leaves `text` in its place. */
function removeFile(call: Json, version: Version, file: Json, text: string | null): void {
  const state = asObject(call.state);
  if (version === 1) {
    state.attachments = asObjects(state.attachments).filter((other) => other !== file);
    if (text !== null) state.output = `${state.output}\n${text}`;
    return;
  }
  const stub = text === null ? [] : [{ type: "text", text }];
  const content = asObjects(state.content).flatMap((item) => item === file ? stub : [item]);
  // An import refuses a result without content.
  state.content = content.length ? content : [{ type: "text", text: MISSING_RESULT }];
}

function stubResult(call: Json, version: Version, text: string): void {
  const state = asObject(call.state), files = asObjects(state.content).filter(({ type }) => type === "file");
  if (version === 1) state[state.status === "error" ? "error" : "output"] = text;
  else if (state.status === "completed") state.content = [{ type: "text", text }, ...files];
  else {
    state.error = { type: asObject(state.error).type, message: text };
    state.content = files.length ? files : undefined;
  }
  // `metadata` is not sent, and repeats the text. The screen needs only these.
  const { exit, sessionID, sessionId } = asObject(state.metadata);
  state.metadata = { exit, sessionID, sessionId };
}

function stubNode(node: Json, version: Version, { kind, use }: OpenCodePart, text: string): void {
  if (version === 1 && kind === "image") {
    const { id, sessionID, messageID } = node;
    for (const field in node) delete node[field];
    Object.assign(node, { id, sessionID, messageID, type: "text", text, synthetic: true });
  } else if (version === 2 && (kind === "image" || (kind === "injected" && use !== "skill"))) {
    // The description is sent too. In `data`, which is base64, no search would find the stub's reference.
    Object.assign(node, { data: "", mime: "text/plain", description: text });
  } else node.text = text;
}

/** OpenAI refuses an item that comes with its id and without the reasoning that led to it. Copilot's is in each part. */
function untieFromThinking(record: Json): void {
  for (const { type, metadata } of asObjects(record.parts)) {
    if (type === "reasoning") continue;
    for (const provider of asObjects(Object.values(asObject(metadata)))) {
      delete provider.itemId;
      delete provider.reasoningOpaque;
    }
  }
  for (const { type, native } of asObjects(record.content)) {
    if (type !== "reasoning" && isObject(native)) delete native.itemId;
  }
}
