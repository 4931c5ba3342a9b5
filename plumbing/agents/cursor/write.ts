import { asObject, asObjects, isObject, type Json } from "../../jsonl/json.ts";
import type { Fork, ForkLine } from "../../model/agent.ts";
import { readRecord } from "../../model/bodies.ts";
import { MISSING_RESULT } from "../../model/note.ts";
import type { Change, Plan } from "../../model/plan.ts";
import type { Message, Session } from "../../model/session.ts";
import { derivedHex } from "../shared/tree.ts";
import { plainBubble, USER } from "./bubble.ts";
import type { Facts, Mark } from "./describe.ts";
import { nodesOf, parts } from "./parts.ts";

/** A side-car has the form of its source's lines. */
export function* write(session: Session<Facts>, plan: Plan<Facts>, fork: Fork): Iterable<ForkLine<Facts>> {
  let pare = markOf(session, fork);
  for (const line of edited(session, plan)) {
    if (!pare) yield line;
    else if ("kept" in line) yield { record: { ...readRecord(session, line.kept), pare }, from: line.kept };
    else yield { ...line, record: { ...line.record, pare } };
    pare = undefined;
  }
}

function markOf({ id, about, messages }: Session<Facts>, fork: Fork): Mark | undefined {
  if (fork.inPlace && !messages.some(({ facts }) => facts.marked)) return undefined;
  const [origin, forked_at] = fork.inPlace ? [about.origin, about.forkedAt] : [id, fork.time];
  return { id: fork.id, origin, forked_at, title: fork.title || undefined, cwd: about.cwd, model: about.model };
}

function* edited(session: Session<Facts>, plan: Plan<Facts>): Iterable<ForkLine<Facts>> {
  for (const message of plan.sequence) {
    const change = plan.changes.get(message.index);
    if (change?.dropped) { /* its note stays */ }
    else if (!change?.blocks.size && !change?.unanswered.length && !message.facts.marked) yield { kept: message };
    else {
      const { pare: _, ...record } = readRecord(session, message);
      if (change) (isObject(record.bubble) ? editBubble : editTranscript)(record, change);
      yield { record, from: message };
    }
    if (change?.note) yield { record: note(session, message, change.note) };
  }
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

function note(session: Session<Facts>, beside: Message<Facts>, text: string): Json {
  const { composerId } = readRecord(session, beside);
  if (composerId === undefined) return { role: "user", message: { content: [{ type: "text", text }] } };
  const bubbleId = `pare-${derivedHex([session.id], beside.index, 16)}`;
  return { composerId, bubble: { bubbleId, type: USER, text, timestamp: beside.timestamp ?? undefined } };
}
