import { asObject, asObjects, isObject, type Json } from "../../../jsonl/json.ts";
import { MISSING_OPENING, MISSING_RESULT } from "../../../model/note.ts";
import type { Change } from "../../../model/plan.ts";
import { correct, leanMetadata } from "../common/edit_record.ts";
import type { OpenCodePart } from "../common/parts.ts";
import { parts } from "./parts.ts";

/** Applies a change's stubs, removals and mends to a message. */
export function editRecord(record: Json, change: Change): void {
  const { blocks, unanswered } = change;
  const all = parts(record), removed = new Set<Json>();
  for (const [at, part] of all.entries()) {
    const text = blocks.get(at), { node } = part;
    correct(part, at, change);
    if (node && part.kind === "call" && unanswered.includes(String(node.id))) answerWithError(node);
    if (text === undefined) continue;
    if (!node) editField(record, at, text);
    else if (part.file) editFile(node, part.file, text);
    else if (text === null) removed.add(node);
    else editNode(node, part, text);
  }
  for (const list of ["content", "files", "skills"]) {
    if (list in record) record[list] = asObjects(record[list]).filter((node) => !removed.has(node));
  }
  // The Responses API refuses an item that comes with its id and without the reasoning that led to it.
  if (all.some(({ kind }, at) => kind === "thinking" && blocks.has(at))) {
    for (const { type, native } of asObjects(record.content)) {
      if (type !== "reasoning" && isObject(native)) delete native.itemId;
    }
  }
}

/** Edits a part that is a field of the message itself. */
function editField(record: Json, at: number, text: string | null): void {
  if (record.type === "shell") {
    const output = text ?? "";
    record.output = { output, cursor: output.length, size: output.length, truncated: false };
  } else if (record.type !== "compaction") record.text = text ?? "";
  else if (at > 0) record.metadata = { ...asObject(record.metadata), recent: text ?? undefined };
  else Object.assign(record, { summary: text ?? MISSING_OPENING, native: undefined });
}

function editNode(node: Json, { kind, use }: OpenCodePart, text: string): void {
  if (kind === "result") editResult(node, text);
  else if (kind === "image" || (kind === "injected" && use !== "skill")) {
    // The description is sent too. In `data`, which is base64, no search would find the stub's reference.
    Object.assign(node, { data: "", mime: "text/plain", description: text });
  } else node.text = text;
}

function editResult(node: Json, text: string): void {
  const state = asObject(node.state), files = asObjects(state.content).filter(({ type }) => type === "file");
  const metadata = leanMetadata(state.metadata);
  if (state.status === "completed") node.state = { ...state, content: [{ type: "text", text }, ...files], metadata };
  else {
    const error = { type: asObject(state.error).type, message: text };
    node.state = { ...state, error, content: files.length ? files : undefined, metadata };
  }
}

function editFile(node: Json, file: Json, text: string | null): void {
  const state = asObject(node.state);
  const content = asObjects(state.content).flatMap((item) =>
    item !== file ? [item] : text === null ? [] : [{ type: "text", text }]
  );
  // An import refuses a result without content.
  node.state = { ...state, content: content.length ? content : [{ type: "text", text: MISSING_RESULT }] };
}

function answerWithError(node: Json): void {
  const input = asObject(asObject(node.state).input);
  node.state = { status: "error", input, error: { type: "aborted", message: MISSING_RESULT } };
}
