import { asObject, asString, type Json } from "../../jsonl/json.ts";
import type { Meter, Reading, Request } from "../../model/meter.ts";
import { count, idByUsage, usageOf } from "../shared/counters.ts";
import { createdAt, infoOf, isHeader, modelOf } from "./describe.ts";

export const meter: Meter = {
  marks: ['"tokens"', '"projectID"'],
  reader,
  parentOf: ({ parentID }) => asString(parentID),
};

function reader(): (record: Json) => Reading | undefined {
  let turnIsOver = true, isSubagent = false;
  return (record) => {
    if (isHeader(record)) {
      isSubagent = typeof record.parentID === "string";
      return;
    }
    const info = infoOf(record);
    if (info.type === "compaction" || info.summary === true) {
      const compacted = info.error === undefined && !isSubagent;
      return { request: requestOf(info, isSubagent ? "subagent" : "other"), compacted };
    }
    if ((info.type ?? info.role) !== "assistant") return;
    const request = requestOf(info, isSubagent ? "subagent" : "conversation", turnIsOver);
    turnIsOver = info.finish !== "tool-calls";
    return { request };
  };
}

function requestOf(info: Json, kind: Request["kind"], prompted?: boolean): Request | undefined {
  const { input, output, reasoning, cache } = asObject(info.tokens), { read, write } = asObject(cache);
  const usage = usageOf({ input, cacheRead: read, cacheWrite: write, output: count(output) + count(reasoning) });
  if (!usage) return undefined;
  const time = createdAt(info) ?? 0, dollars = count(info.cost) || undefined;
  // The client's own forks give each message a new id.
  return { kind, id: idByUsage(time, usage), time, model: modelOf(info), prompted, ...usage, dollars };
}
