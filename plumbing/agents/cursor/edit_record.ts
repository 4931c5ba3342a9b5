import { asObject, asObjects, isObject, type Json } from "../../jsonl/json.ts";
import { MISSING_RESULT } from "../../model/note.ts";
import type { Change } from "../../model/plan.ts";
import { plainBubble } from "./bubble.ts";
import { nodesOf, parts } from "./parts.ts";

/** Applies a change's stubs, removals and mends to a bubble, or to a transcript's line. */
export function editRecord(record: Json, change: Change): void {
  if (isObject(record.bubble)) editBubble(record, change);
  else editTranscript(record, change);
}

function editBubble(record: Json, { blocks, unanswered }: Change): void {
  const bubble = record.bubble = plainBubble(asObject(record.bubble)), removed = new Set<Json>();
  for (const [at, { kind, node }] of parts(record).entries()) {
    const text = blocks.get(at);
    if (text === undefined) continue;
    if (kind === "thinking") delete bubble.thinking;
    else if (!node) bubble.text = text ?? "";
    else if (text === null) removed.add(node);
    else {
      // A result has no fixed shape, so any other field may repeat it.
      for (const field in node) if (field !== "toolCallId" && field !== "status") delete node[field];
      node.result = text;
    }
  }
  const answers = unanswered.map((toolCallId) => ({ toolCallId, status: "error", result: MISSING_RESULT }));
  const remaining = (list: unknown): Json[] => asObjects(list).filter((node) => !removed.has(node));
  bubble.toolFormers = remaining(bubble.toolFormers);
  bubble.toolResults = remaining(bubble.toolResults).concat(answers);
}

function editTranscript(record: Json, { blocks }: Change): void {
  if (!blocks.size) return;
  asObject(record.message).content = nodesOf(record).flatMap((node, at) => {
    const text = blocks.get(at);
    return text === undefined ? [node] : text === null ? [] : [{ type: "text", text }];
  });
}
