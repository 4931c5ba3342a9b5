import { asObject, asObjects, type Json } from "../../jsonl/json.ts";
import { MISSING_RESULT } from "../../model/note.ts";
import type { Change } from "../../model/plan.ts";
import { shortenedNotification } from "./notifications.ts";
import { type ClaudePart, parts } from "./parts.ts";
import { leadingTag } from "./wrappers.ts";

/** Fields that hold a result's text a second time. With them, the client believes that a stubbed file is in context. */
const RESULT_COPIES = ["toolUseResult", "toolResultParts", "mcpMeta"];

/** Applies a change's stubs, removals and mends to the record of its line. */
export function editRecord(record: Json, { blocks, fixes }: Change): void {
  for (const [at, part] of parts(record).entries()) {
    let text = blocks.get(at);
    if (text === undefined && part.flaw === "empty-error" && fixes.includes(part.flaw)) {
      text = part.text || MISSING_RESULT;
    }
    if (text === undefined) continue;
    if (part.callId !== undefined && part.kind !== "call") { for (const field of RESULT_COPIES) delete record[field]; }
    if (part.kind === "image") delete record.imagePasteIds;
    // `rendered` would win over the edited data.
    delete record.rendered;
    if (text === null) remove(part);
    else replace(record, part, isNotification(part) ? shortenedNotification(part.text, text) : closed(text, part));
  }
  // A result whose only image went must still say something.
  for (const node of asObjects(asObject(record.message).content)) {
    if (blocks.size && Array.isArray(node.content) && !node.content.length) node.content = MISSING_RESULT;
  }
}

function remove({ node, list }: ClaudePart): void {
  list?.splice(list.indexOf(node), 1);
}

function isNotification({ kind, text }: ClaudePart): boolean {
  return kind === "injected" && text.startsWith("<task-notification>");
}

/** A shortened wrapper is closed again. */
function closed(text: string, { kind }: ClaudePart): string {
  const tag = kind === "injected" && leadingTag(text);
  return tag && !text.includes(`</${tag}>`) ? `${text}\n</${tag}>` : text;
}

function replace(record: Json, part: ClaudePart, text: string): void {
  const { kind, node, list } = part;
  if (node && kind === "result") node.content = text;
  else if (node && list) list[list.indexOf(node)] = { type: "text", text: inserted(text, record, kind) };
  else if (record.type === "system") record.content = text;
  else if (record.type === "attachment" && isNotification(part)) asObject(record.attachment).prompt = text;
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
