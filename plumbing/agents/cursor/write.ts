import { asObject, type Json } from "../../jsonl/json.ts";
import { readRecord } from "../../model/bodies.ts";
import type { ForkLine, ForkWriter } from "../../model/format.ts";
import type { Fork, Plan } from "../../model/plan.ts";
import type { Session } from "../../model/session.ts";
import { originOfFork } from "../shared/origin.ts";
import { USER } from "./bubble.ts";
import type { Facts, Mark } from "./describe.ts";
import { editRecord } from "./edit_record.ts";

/** A side-car has the form of its source's lines. */
export function writer(session: Session<Facts>, plan: Plan<Facts>, fork: Fork): ForkWriter<Facts> {
  let mark = markOf(session, fork);
  const marked = (record: Json): Json => {
    const pare = mark;
    mark = undefined;
    return pare ? { ...record, pare } : record;
  };
  return {
    *survivor(message): Iterable<ForkLine<Facts>> {
      const change = plan.changes.get(message.index), isEdited = change?.blocks.size || change?.unanswered.length;
      if (!isEdited && !mark && !message.facts.marked) return yield { kept: message };
      const { pare: _, ...record } = readRecord(session, message);
      if (change && isEdited) editRecord(record, change);
      yield { record: marked(record), from: message };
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
