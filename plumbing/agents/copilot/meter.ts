import { asObject, asString, type Json } from "../../jsonl/json.ts";
import type { Meter, Reading, Request } from "../../model/meter.ts";
import { count, timeOf } from "../shared/counters.ts";

export const meter: Meter = { marks: ['"outputTokens"', '"session.compaction_complete"'], reader };

function reader(): (record: Json) => Reading | undefined {
  return (record) => {
    const data = asObject(record.data), isSubagent = (record.agentId ?? data.parentToolCallId) !== undefined;
    const kind = isSubagent ? "subagent" : "conversation";
    switch (record.type) {
      case "session.usage_record":
        return { request: requestOf(record, asObject(data.usage), kind) };
      // Versions that write no usage records count only the output, here.
      case "assistant.message":
        return { request: requestOf(record, data, kind) };
      case "session.compaction_complete": {
        const request = requestOf(record, asObject(data.compactionTokensUsed), "other");
        return { request, compacted: data.success === true && !isSubagent };
      }
    }
  };
}

function requestOf(record: Json, usage: Json, kind: Request["kind"]): Request | undefined {
  const sent = count(usage.inputTokens), output = count(usage.outputTokens);
  if (!sent && !output) return undefined;
  const cacheRead = count(usage.cacheReadTokens), cacheWrite = count(usage.cacheWriteTokens);
  return {
    kind,
    id: asString(usage.apiCallId ?? usage.messageId ?? record.id) ?? "",
    time: timeOf(record.timestamp),
    model: asString(usage.model),
    prompted: usage.initiator === "user",
    input: Math.max(0, sent - cacheRead - cacheWrite),
    cacheRead,
    cacheWrite,
    hourWrite: 0,
    output,
  };
}
