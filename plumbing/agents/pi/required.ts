import { asObject, asObjects, isObject, type Json } from "../../jsonl/json.ts";

/** Pi fails without `usage`, and its terminal UI crashes without `cost`. */
export const NO_USAGE = {
  input: 0,
  output: 0,
  cacheRead: 0,
  cacheWrite: 0,
  totalTokens: 0,
  cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 },
};

/** The first field of an entry for whose lack Pi refuses the file, or ends in a type error. */
export function missingField({ type, id, message }: Json): string | undefined {
  if (type === "session") return typeof id === "string" ? undefined : "id";
  if (type !== "message") return undefined;
  if (!isObject(message)) return "message";
  const { role, content, usage } = message;
  if (Array.isArray(content) && !content.every(isObject)) return "content";
  if (role !== "assistant" && role !== "toolResult") return undefined;
  if (typeof content === "string") return "content";
  if (Array.isArray(content) && content.some(lacksText)) return "content.text";
  return role === "assistant" && !isObject(asObject(usage).cost) ? "usage.cost" : undefined;
}

/** Gives a message's entry, whose content is a list by now, all that `missingField` asks for. */
export function fillIn(record: Json): void {
  const { message } = record;
  if (!isObject(message)) {
    // It still links the chain.
    Object.assign(record, { type: "custom", customType: "pare", message: undefined });
    return;
  }
  for (const node of asObjects(message.content).filter(lacksText)) node.text = "";
  if (message.role === "assistant") message.usage = { ...NO_USAGE, ...asObject(message.usage), cost: NO_USAGE.cost };
}

function lacksText(node: unknown): boolean {
  return isObject(node) && node.type === "text" && typeof node.text !== "string";
}
