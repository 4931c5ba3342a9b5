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

/** The first field of a message for whose lack Pi ends in a type error. */
export function missingField({ role, content, usage }: Json): string | undefined {
  if (role !== "assistant" && role !== "toolResult") return undefined;
  if (typeof content === "string") return "content";
  if (Array.isArray(content) && content.some(lacksText)) return "content.text";
  return role === "assistant" && !isObject(asObject(usage).cost) ? "usage.cost" : undefined;
}

/** Gives a message, whose content is a list by now, all that `missingField` asks for. */
export function fillIn(message: Json): void {
  for (const node of asObjects(message.content).filter(lacksText)) node.text = "";
  if (message.role === "assistant") message.usage = { ...NO_USAGE, ...asObject(message.usage), cost: NO_USAGE.cost };
}

function lacksText(node: unknown): boolean {
  return isObject(node) && node.type === "text" && typeof node.text !== "string";
}
