import { asObject, asObjects, type Json } from "../../jsonl/json.ts";
import { MISSING_RESULT } from "../../model/note.ts";
import type { Change, Correction } from "../../model/plan.ts";
import { argumentsObject } from "../shared/call_input.ts";
import { withClosingTag } from "../shared/with_closing_tag.ts";
import { removeUnknownFields } from "./block_rules.ts";
import { isNotification, shortenedNotification } from "./notifications.ts";
import { type ClaudePart, parts } from "./parts.ts";
import { leadingTag } from "./wrappers.ts";

/** Fields that hold a result's text a second time. With them, the client believes that a stubbed file is in context. */
const RESULT_COPIES = ["toolUseResult", "toolResultParts", "mcpMeta"];

/** What a line needs in order to link the chain and to be listed. */
const LINK_FIELDS = new Set([
  "parentUuid",
  "isSidechain",
  "agentId",
  "type",
  "uuid",
  "timestamp",
  "sessionId",
  "cwd",
  "version",
]);

/** Applies a change's stubs, removals and mends to the record of its line. */
export function editRecord(record: Json, { blocks, fixes, corrections }: Change): void {
  for (const [at, part] of parts(record).entries()) {
    const text = blocks.get(at);
    if (part.node && text !== null) mend(part.node, part, fixes, corrections?.get(at));
    if (text === undefined) continue;
    if (part.callId !== undefined && part.kind !== "call") { for (const field of RESULT_COPIES) delete record[field]; }
    if (part.kind === "image") delete record.imagePasteIds;
    // `rendered` would win over the edited data.
    delete record.rendered;
    if (text === null) remove(part);
    else replace(record, part, wrappedLike(part, text));
  }
  // A result whose only image went must still say something.
  for (const node of asObjects(asObject(record.message).content)) {
    if (blocks.size && Array.isArray(node.content) && !node.content.length) node.content = MISSING_RESULT;
  }
}

function mend(node: Json, { kind, flaw }: ClaudePart, fixes: Change["fixes"], correction: Correction = {}): void {
  const { callId, tool, mediaType } = correction;
  if (callId !== undefined && kind !== "image") node[kind === "call" ? "id" : "tool_use_id"] = callId;
  if (tool !== undefined) node.name = tool;
  if (mediaType !== undefined) node.source = { ...asObject(node.source), media_type: mediaType };
  if (fixes.includes("unknown-field") && flaw !== "unknown-block") removeUnknownFields(node);
  if (!flaw || !fixes.includes(flaw)) return;
  if (flaw === "bad-arguments") node.input = argumentsObject(node.input);
  if (flaw === "empty-error") removeEmptyTexts(node);
}

/** The list stays the same one, since the result's images are edited through it. */
function removeEmptyTexts(result: Json): void {
  const list = Array.isArray(result.content) ? result.content : [];
  list.splice(0, list.length, ...asObjects(list).filter(({ type, text }) => type !== "text" || text));
  if (!list.length) result.content = MISSING_RESULT;
}

function remove({ node, list }: ClaudePart): void {
  list?.splice(list.indexOf(node), 1);
}

/** A stub of injected text stays inside the client's tags. */
function wrappedLike({ kind, text }: ClaudePart, stub: string): string {
  if (kind !== "injected") return stub;
  return isNotification(text) ? shortenedNotification(text, stub) : withClosingTag(stub, leadingTag(stub));
}

function replace(record: Json, part: ClaudePart, text: string): void {
  const { kind, node, list } = part;
  if (node && kind === "result") node.content = text;
  else if (node && list) list[list.indexOf(node)] = { type: "text", text: inserted(text, record, kind) };
  else if (record.type === "system") record.content = text;
  else if (record.type === "attachment" && isNotification(part.text)) asObject(record.attachment).prompt = text;
  else if (record.type === "user") asObject(record.message).content = inserted(text, record, kind);
  else {
    // An attachment is rendered from its data, which a stub does not have.
    for (const field of ["attachment", "renderedRole", "renderedBesideToolResult"]) delete record[field];
    Object.assign(record, { type: "user", isMeta: true, message: { role: "user", content: reminder(text) } });
  }
}

/** Outside a wrapper, the stub of an image or a reminder would read as the user's words. */
function inserted(text: string, record: Json, kind: ClaudePart["kind"]): string {
  return record.type === "assistant" || record.isCompactSummary || (kind !== "image" && leadingTag(text))
    ? text
    : reminder(text);
}

function reminder(text: string): string {
  return text.startsWith("<system-reminder>") ? text : `<system-reminder>${text}</system-reminder>`;
}

/** A line that has nothing else becomes one that the client links and never sends. */
export function withoutThinking(record: Json): Json {
  const message = asObject(record.message), all = parts(record);
  const content = all.filter(({ kind }) => kind !== "thinking").map(({ node }) => node);
  if (content.length) return { ...record, message: { ...message, content } };
  const envelope = Object.fromEntries(Object.entries(record).filter(([name]) => LINK_FIELDS.has(name)));
  return { ...envelope, type: "system", subtype: "informational", level: "info", content: "" };
}
