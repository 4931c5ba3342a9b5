import { asObject, asString, type Json } from "../../jsonl/json.ts";
import type { Meter, Reading, Request } from "../../model/meter.ts";
import { timeOf, usageOfSent } from "../shared/counters.ts";

export const meter: Meter = { marks: ['"outputTokens"', '"session.compaction_complete"'], reader: () => readingOf };

function readingOf(record: Json): Reading | undefined {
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
}

function requestOf(record: Json, stated: Json, kind: Request["kind"]): Request | undefined {
  const usage = usageOfSent(stated.inputTokens, stated.cacheReadTokens, stated.cacheWriteTokens, stated.outputTokens);
  if (!usage) return undefined;
  const id = asString(stated.apiCallId ?? stated.messageId ?? record.id) ?? "", time = timeOf(record.timestamp);
  return { kind, id, time, model: asString(stated.model), prompted: stated.initiator === "user", ...usage };
}
