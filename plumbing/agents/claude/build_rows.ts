import { asObject, asString, type Json } from "../../jsonl/json.ts";
import type { HistoryLine } from "../../model/extension.ts";
import type { Facts } from "./describe.ts";
import { isNotification } from "./notifications.ts";
import { type ClaudePart, parts } from "./parts.ts";
import { wrappedAs, wrapperTraits } from "./wrappers.ts";

/** One message of a mod's compaction: one of the client's own, or one that it is to build. */
export type Row =
  | { readonly handle: string }
  | { readonly role: "user" | "assistant"; readonly text: string; toolUses: Json[]; toolResults?: Json[] };

/** The attachments that the client's own compaction adds, beside the output of SessionStart hooks. */
const RESTORED = new Set([
  "plan_file_reference",
  "plan_mode",
  "invoked_skills",
  "task_status",
  "compact_file_reference",
]);
/** How the series of such an attachment starts once it has been built as text. */
const RESTORED_SERIES = "restored ";

/** Whether the client's own compaction would say afresh what this line says. */
export function isRestored({ record, message: { blocks: [block] } }: HistoryLine<Facts>): boolean {
  const { type, hookEvent } = asObject(record.attachment);
  if (RESTORED.has(asString(type) ?? "") || hookEvent === "SessionStart") return true;
  return block?.series?.startsWith(RESTORED_SERIES) === true;
}

/**
 * The rows that say what a line says, apart from listings, which the client announces afresh. `answered` are the calls
 * whose real results are yet to be written.
 */
export function buildRows(line: HistoryLine<Facts>, answered: ReadonlySet<string>): Row[] {
  const { record, message } = line;
  const sent = parts(record).filter(({ unsent, use }) => !unsent && use !== "listing");
  const toolUses = sent.filter(({ kind }) => kind === "call").map(({ callId, tool, node }) => ({
    tool_use_id: callId,
    tool,
    input: asObject(node?.input),
  }));
  if (message.role === "assistant") {
    const text = sent.filter(({ kind }) => kind === "answer").map((part) => part.text).join("\n\n");
    return text || toolUses.length ? [{ role: "assistant", text, toolUses }] : [];
  }
  const toolResults = sent.filter(({ kind, callId }) => kind === "result" && !answered.has(callId ?? ""))
    .map(({ callId, text, failed }) => ({ tool_use_id: callId, text, isError: failed }));
  const texts = sent.filter(({ kind, text }) => (kind === "prompt" || kind === "injected") && /\S/.test(text));
  return [
    ...toolResults.length ? [{ role: "user" as const, text: "", toolUses: [], toolResults }] : [],
    ...texts.map((part): Row => ({ role: "user", text: rowText(line, part), toolUses: [] })),
  ];
}

const AFTER_SUMMARY =
  "pare's record follows: the conversation itself, from its start, with old steps folded into logs. " +
  "The summary above already covers all but its last messages.";

/** The client's summary says that all which follows it is newer, so a second row corrects that. */
export function summaryRows(summary: string): Row[] {
  const label = { kind: "injected", use: "summary" } as const;
  return [summary, AFTER_SUMMARY].map((text) => ({ role: "user", text: wrappedAs(label, text), toolUses: [] }));
}

/** A built row is the user's, so text that the user did not type needs a wrapper that says so. */
function rowText(line: HistoryLine<Facts>, part: ClaudePart): string {
  const { record, message } = line;
  const text = asString(part.node?.text ?? asObject(record.message).content) ?? part.text;
  if (part.kind === "prompt" || isNotification(text)) return text;
  if (message.type === "attachment" && isRestored(line)) {
    return wrappedAs({ kind: "injected", use: "reminder", series: RESTORED_SERIES + message.blocks[0].digest }, text);
  }
  const marked = wrapperTraits(text);
  return marked && marked.use === part.use ? text : wrappedAs(part, text);
}
