import { asObject, asString, type Json } from "../../jsonl/json.ts";
import type { Meter, Reading, Request } from "../../model/meter.ts";
import { count, idByUsage, timeOf, usageOf } from "../shared/counters.ts";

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
  const { input, cacheRead, cacheWrite, cacheWrite1h, output, cost } = asObject(holder.usage);
  const usage = usageOf({ input, cacheRead, cacheWrite, hourWrite: cacheWrite1h, output });
  if (!usage) return undefined;
  const time = timeOf(entry.timestamp), dollars = count(asObject(cost).total) || undefined;
  // Early entries have no id, and get a new one in each copy.
  return { kind, id: idByUsage(time, usage), time, model: asString(holder.model), prompted, ...usage, dollars };
}
