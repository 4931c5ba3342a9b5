import { asObject, asString, type Json } from "../../jsonl/json.ts";
import type { Meter, Reading, Request } from "../../model/meter.ts";
import { count, timeOf } from "../shared/counters.ts";

export const meter: Meter = { marks: ['"cacheWrite"', '"compaction"'], guidesCompaction: true, reader };

function reader(): (record: Json) => Reading | undefined {
  let turnIsOver = true;
  return (record) => {
    if (record.type !== "message") {
      const request = requestOf(record, record, record.kind === "cache_warm" ? "warming" : "other");
      return { request, compacted: record.type === "compaction" };
    }
    const message = asObject(record.message);
    // A tool that asks a model itself reports the usage in its result.
    if (message.role !== "assistant") return { request: requestOf(record, message, "subagent") };
    const request = requestOf(record, message, "conversation", turnIsOver);
    turnIsOver = message.stopReason !== "toolUse";
    return { request };
  };
}

function requestOf(entry: Json, holder: Json, kind: Request["kind"], prompted?: boolean): Request | undefined {
  const usage = asObject(holder.usage), time = timeOf(entry.timestamp);
  const input = count(usage.input), output = count(usage.output);
  const cacheRead = count(usage.cacheRead), cacheWrite = count(usage.cacheWrite);
  if (!input && !output && !cacheRead && !cacheWrite) return undefined;
  return {
    kind,
    // Early entries have no id, and get a new one in each copy.
    id: `${time} ${input} ${cacheRead} ${output}`,
    time,
    model: asString(holder.model),
    prompted,
    input,
    cacheRead,
    cacheWrite,
    hourWrite: Math.min(cacheWrite, count(usage.cacheWrite1h)),
    output,
    dollars: count(asObject(usage.cost).total) || undefined,
  };
}
