import type { LongTurns } from "./long_turns.ts";
import { newId } from "./new_id.ts";
import { openaiScript } from "./openai_script.ts";
import { estimate, eventStream } from "./responses.ts";

function* itemEvents(item, output_index) {
  const isMessage = item.type === "message";
  yield { type: "response.output_item.added", output_index, item: isMessage ? { ...item, content: [] } : item };
  if (isMessage) {
    const where = { output_index, item_id: item.id, content_index: 0 };
    yield { type: "response.content_part.added", ...where, part: { ...item.content[0], text: "" } };
    yield { type: "response.output_text.delta", ...where, delta: item.content[0].text };
  }
  yield { type: "response.output_item.done", output_index, item };
}

/** The scripted reply of the streaming Responses API to a valid request. */
export function openaiReply(body, turns: LongTurns, summary?: string): Response {
  const script = openaiScript(body, turns, summary), input_tokens = script.usage || estimate(body.input);
  const response = { id: newId("resp"), object: "response", model: body.model };
  const usage = {
    input_tokens,
    output_tokens: 20,
    total_tokens: input_tokens + 20,
    input_tokens_details: { cached_tokens: 0 },
    output_tokens_details: { reasoning_tokens: 0 },
  };
  const events = [
    { type: "response.created", response: { ...response, status: "in_progress", output: [] } },
    ...script.output.flatMap((item, index) => [...itemEvents(item, index)]),
    { type: "response.completed", response: { ...response, status: "completed", output: script.output, usage } },
  ];
  return eventStream(events.map((event, sequence_number) => ({ ...event, sequence_number })));
}
