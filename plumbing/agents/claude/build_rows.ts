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

/**
 * The rows that say what a line says, apart from listings, which the client announces afresh. `answered` are the calls
 * whose real results are yet to be written.
 */
export function buildRows({ record, message }: HistoryLine<Facts>, answered: ReadonlySet<string>): Row[] {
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
    ...texts.map((part): Row => ({ role: "user", text: rowText(record, part), toolUses: [] })),
  ];
}

/** A built row is the user's, so text that the user did not type needs a wrapper that says so. */
function rowText(record: Json, part: ClaudePart): string {
  const text = asString(part.node?.text ?? asObject(record.message).content) ?? part.text;
  if (part.kind === "prompt" || isNotification(text)) return text;
  const marked = wrapperTraits(text);
  return marked && marked.use === part.use ? text : wrappedAs(part, text);
}
