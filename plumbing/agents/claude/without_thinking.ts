import { asObject, type Json } from "../../jsonl/json.ts";
import { parts } from "./parts.ts";

/** What a line needs in order to link the chain and to be listed. */
const ENVELOPE = new Set([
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

/** A line that has nothing else becomes one that the client links and never sends. */
export function withoutThinking(record: Json): Json {
  const message = asObject(record.message), all = parts(record);
  const content = all.filter(({ kind }) => kind !== "thinking").map(({ node }) => node);
  if (content.length) return { ...record, message: { ...message, content } };
  const envelope = Object.fromEntries(Object.entries(record).filter(([name]) => ENVELOPE.has(name)));
  return { ...envelope, type: "system", subtype: "informational", level: "info", content: "" };
}
