// Most jobs sign nothing, and so need not load that module.
export const hash = (text) =>
  process.getBuiltinModule("node:crypto").createHash("sha256").update(text).digest("base64");
export const text = (text) => ({ type: "text", text });
export const blocksOf = ({ content }) => typeof content === "string" ? [text(content)] : content ?? [];
export const isThinking = (block) => block?.type === "thinking" || block?.type === "redacted_thinking";

/** A signature is "own text . everything else before it . previous thinking block", hashed. */
export function sign(thinking, before) {
  const blocks = before.flatMap(blocksOf);
  const prefix = blocks.filter((b) => !isThinking(b)).map(({ cache_control: _, ...b }) => Object.entries(b).sort());
  const previous = blocks.findLast((b) => b.type === "thinking")?.thinking ?? "";
  return [thinking, JSON.stringify(prefix), previous].map(hash).join(".");
}
