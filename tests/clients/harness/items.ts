import type { Item } from "./types.ts";

const INJECTED =
  /^\s*(<[a-zA-Z][\w -]*>|# AGENTS\.md|Base directory for this skill|Caveat:|\[Image|\[Request interrupted|\(no content\)|Ran `)/;
const IMAGE: Item = { kind: "image", text: "" };

const partsOf = (content) => typeof content === "string" ? [{ type: "text", text: content }] : content ?? [];
const isImage = (part) => /image/.test(part.type);
const isTyped = (text) => !INJECTED.test(text) || /<command-args>[^<\s]/.test(text);

function fromResult(id, content): Item[] {
  const parts = partsOf(content), text = parts.map((part) => part.text ?? "").join("\n");
  return [{ kind: "result", id, text }, ...parts.filter(isImage).map(() => IMAGE)];
}

/** The items in a message of either API. */
export function fromMessage({ role, content }): Item[] {
  return partsOf(content).flatMap((part) => {
    // Copilot CLI puts the time before each prompt.
    const { type, id } = part, text = part.text?.replace(/^<current_datetime>.*\s*/, "");
    if (/thinking$/.test(type)) return { kind: "thinking", text: part.thinking ?? "" };
    if (type === "tool_use") return { kind: "call", id, text: `${part.name} ${JSON.stringify(part.input)}` };
    if (type === "tool_result") return fromResult(part.tool_use_id, part.content);
    if (isImage(part)) return IMAGE;
    if (text === undefined) return [];
    return { kind: role === "assistant" ? "answer" : role === "user" && isTyped(text) ? "prompt" : "injected", text };
  });
}

/** The items in one element of a Responses API input. */
export function fromResponseItem(item): Item[] {
  const { type, id, call_id } = item;
  if (type === "reasoning") {
    return [{
      kind: "thinking",
      id,
      text: partsOf(item.summary).map((s) => s.text).join("\n"),
    }];
  }
  if (/_call_output$/.test(type)) return fromResult(call_id, item.output);
  if (!/_call$/.test(type)) return fromMessage(item);
  return [{ kind: "call", id: call_id ?? id, text: `${item.name ?? type} ${item.arguments ?? item.input ?? ""}` }];
}

/** The texts of the items of one kind, in order. */
export function textsOf({ items }: { items: Item[] }, kind: Item["kind"]): string[] {
  return items.filter((item) => item.kind === kind).map((item) => item.text);
}
