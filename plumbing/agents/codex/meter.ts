import { asObject, asString, type Json } from "../../jsonl/json.ts";
import type { Meter, Reading } from "../../model/meter.ts";
import { count, timeOf, usageOfSent } from "../shared/counters.ts";

export const meter: Meter = {
  marks: ['"output_tokens"', '"turn_context"', '"task_started"', '"session_meta"', '"compacted"'],
  reader,
  parentOf,
};

function parentOf({ payload }: Json): string | undefined {
  const { source, parent_thread_id } = asObject(payload), { subagent } = asObject(source);
  if (subagent === undefined) return undefined;
  return asString(parent_thread_id ?? asObject(asObject(subagent).thread_spawn).parent_thread_id);
}

function reader(): (record: Json) => Reading | undefined {
  let header: Json | undefined, model: string | undefined, turn = "", totals = "";
  let prompted = true, hasUsageRecords = false;

  function readingOf(id: string, stated: Json, time: number): Reading | undefined {
    const { input_tokens, cached_input_tokens, cache_write_input_tokens, output_tokens } = stated;
    const usage = usageOfSent(input_tokens, cached_input_tokens, cache_write_input_tokens, output_tokens);
    // What a fork by pare inherits has been lowered to the fork's size.
    if (!usage || time < timeOf(asObject(header?.pare).forked_at)) return undefined;
    const kind = "subagent" in asObject(header?.source) ? "subagent" : "conversation";
    const request = { kind, id, time, model, prompted, ...usage } as const;
    prompted = false;
    return { request };
  }

  return (record) => {
    const payload = asObject(record.payload);
    switch (record.type === "event_msg" ? payload.type : record.type) {
      case "session_meta":
        header ??= payload;
        return;
      case "turn_context":
        model = asString(payload.model) ?? model;
        turn = asString(payload.turn_id) ?? turn;
        return;
      case "task_started":
        prompted = true;
        return;
      case "compacted":
        return { compacted: true };
      case "token_usage_record":
        hasUsageRecords = true;
        return readingOf(asString(payload.response_id) ?? "", asObject(payload.usage), timeOf(record.timestamp));
      case "token_count": {
        // The event is repeated with news of the rate limits, so a request shows only in new totals.
        const info = asObject(payload.info), total = asObject(info.total_token_usage), before = totals;
        if (hasUsageRecords || total.input_tokens === undefined) return;
        totals = `${count(total.input_tokens)} ${count(total.cached_input_tokens)} ${count(total.output_tokens)}`;
        if (totals === before) return;
        // The client's own forks give the lines that they copy a new time.
        return readingOf(`${turn} ${totals}`, asObject(info.last_token_usage), timeOf(record.timestamp));
      }
    }
  };
}
