import { asObject, asObjects, asString, type Json } from "../../jsonl/json.ts";
import type { Bill, Meter, Reading, Request } from "../../model/meter.ts";
import { count, timeOf } from "../shared/counters.ts";

export const meter: Meter = {
  marks: ['"output_tokens"', '"compact_boundary"', '"totalCostUSD"'],
  guidesCompaction: true,
  reader,
  parentOf: ({ isSidechain, sessionId }) => isSidechain === true ? asString(sessionId) : undefined,
};

function reader(): (record: Json) => Reading | undefined {
  let turnIsOver = true;
  return (record) => {
    if (record.type === "cost-state") return { bills: billsOf(record) };
    if (record.subtype === "compact_boundary") return { compacted: record.isSidechain !== true };
    // Some versions repeat a subagent's responses in the session that started it.
    if (record.type === "progress") return { request: requestOf(asObject(asObject(record.data).message), "subagent") };
    if (record.isSidechain === true) return { request: requestOf(record, "subagent") };
    const request = requestOf(record, "conversation", turnIsOver);
    if (request) turnIsOver = endsTurn(asObject(record.message));
    return { request };
  };
}

function requestOf(record: Json, kind: Request["kind"], prompted?: boolean): Request | undefined {
  if (record.type !== "assistant") return undefined;
  const message = asObject(record.message), usage = asObject(message.usage);
  const cacheRead = count(usage.cache_read_input_tokens), cacheWrite = count(usage.cache_creation_input_tokens);
  const output = count(usage.output_tokens);
  // A fork's counters are zero, or claim a size as input alone.
  if (!output && !cacheRead && !cacheWrite) return undefined;
  return {
    kind,
    id: asString(message.id ?? record.requestId ?? record.uuid) ?? "",
    time: timeOf(record.timestamp),
    model: asString(message.model),
    prompted,
    input: count(usage.input_tokens),
    cacheRead,
    cacheWrite,
    hourWrite: Math.min(cacheWrite, count(asObject(usage.cache_creation).ephemeral_1h_input_tokens)),
    output,
  };
}

function billsOf({ modelUsage, hasUnknownModelCost }: Json): Bill[] {
  if (hasUnknownModelCost === true) return [];
  return Object.entries(asObject(modelUsage)).map(([name, value]) => {
    const usage = asObject(value);
    return {
      // A response names its model without the size of the window.
      model: name.replace(/\[\w+\]$/, ""),
      dollars: count(usage.costUSD),
      input: count(usage.inputTokens),
      cacheRead: count(usage.cacheReadInputTokens),
      cacheWrite: count(usage.cacheCreationInputTokens),
      hourWrite: count(usage.cacheCreationEphemeral1hInputTokens),
      output: count(usage.outputTokens),
    };
  });
}

/** Older versions give no reason. */
function endsTurn({ stop_reason, content }: Json): boolean {
  return stop_reason !== "tool_use" && asObjects(content).at(-1)?.type !== "tool_use";
}
