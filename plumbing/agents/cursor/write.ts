import { asObject, asObjects, isObject, type Json } from "../../jsonl/json.ts";
import { readRecord } from "../../model/bodies.ts";
import type { ForkLine, ForkWriter, Stamp } from "../../model/format.ts";
import { MISSING_RESULT } from "../../model/note.ts";
import type { Addition, Change, Fork, Plan } from "../../model/plan.ts";
import type { Session } from "../../model/session.ts";
import { originOfFork } from "../shared/origin.ts";
import { ASSISTANT, plainBubble, USER } from "./bubble.ts";
import type { Facts, Mark } from "./describe.ts";
import { nodesOf, parts } from "./parts.ts";

/** A side-car has the form of its source's lines. */
export function writer(session: Session<Facts>, plan: Plan<Facts>, fork: Fork): ForkWriter<Facts> {
  let mark = markOf(session, fork);
  const marked = (record: Json): Json => {
    const pare = mark;
    mark = undefined;
    return pare ? { ...record, pare } : record;
  };
  return {
    survivor(message): Iterable<ForkLine<Facts>> {
      const change = plan.changes.get(message.index), isEdited = change?.blocks.size || change?.unanswered.length;
      if (!isEdited && !mark && !message.facts.marked) return [{ kept: message }];
      const { pare: _, ...record } = readRecord(session, message);
      const editRecord = isObject(record.bubble) ? editBubble : editTranscript;
      if (change && isEdited) editRecord(record, change);
      return [{ record: marked(record), from: message }];
    },
    added(records, host): Iterable<ForkLine<Facts>> {
      const { composerId } = readRecord(session, host);
      return records.map((record) => ({
        record: marked(composerId === undefined ? inTranscript(record) : { composerId, ...record }),
      }));
    },
  };
}

/** A composed bubble as a transcript's line. A step stays a bubble, which pare reads in either form. */
function inTranscript(record: Json): Json {
  const { type, text, toolFormers } = asObject(record.bubble);
  if (toolFormers) return record;
  return { role: type === USER ? "user" : "assistant", message: { content: [{ type: "text", text }] } };
}

function markOf(session: Session<Facts>, fork: Fork): Mark | undefined {
  const { about, messages } = session;
  if (fork.inPlace && !messages.some(({ facts }) => facts.marked)) return undefined;
  const { origin, forked_at } = originOfFork(session, fork);
  return { id: fork.id, origin, forked_at, title: fork.title || undefined, cwd: about.cwd, model: about.model };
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

/** Always bubbles, since a transcript's lines cannot hold a result. The writer adds the chat's id. */
export function compose(addition: Addition, { seed, time }: Stamp): Json[] {
  const bubbleId = `pare-${seed.slice(-16)}`;
  const bubble = (fields: Json): Json[] => [{ bubble: { bubbleId, timestamp: time, ...fields } }];
  if (addition.kind !== "step") {
    return bubble({ type: addition.kind === "answer" ? ASSISTANT : USER, text: addition.text });
  }
  const rawArgs = JSON.stringify({ command: addition.command });
  return bubble({
    type: ASSISTANT,
    text: "",
    toolFormers: [{ toolCallId: bubbleId, name: "run_terminal_cmd", rawArgs }],
    toolResults: [{ toolCallId: bubbleId, status: "completed", result: addition.output }],
  });
}
