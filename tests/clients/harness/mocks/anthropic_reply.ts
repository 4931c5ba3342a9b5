import { anthropicScript } from "./anthropic_script.ts";
import type { LongTurns } from "./long_turns.ts";
import { newId } from "./new_id.ts";
import { estimate, eventStream, refusal } from "./responses.ts";

/** A block as it opens, and the deltas that fill it. */
function inPieces(block) {
  switch (block.type) {
    case "text":
      return [{ ...block, text: "" }, { type: "text_delta", text: block.text }];
    case "thinking":
      return [
        { ...block, thinking: "", signature: "" },
        { type: "thinking_delta", thinking: block.thinking },
        { type: "signature_delta", signature: block.signature },
      ];
    case "tool_use":
      return [{ ...block, input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
    default:
      return [block];
  }
}

function* events(message) {
  const { content, stop_reason, usage } = message;
  const opening = { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };
  yield { type: "message_start", message: opening };
  for (const [index, block] of content.entries()) {
    const [content_block, ...deltas] = inPieces(block);
    yield { type: "content_block_start", index, content_block };
    for (const delta of deltas) yield { type: "content_block_delta", index, delta };
    yield { type: "content_block_stop", index };
  }
  yield { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage };
  yield { type: "message_stop" };
}

/** The scripted reply of the Messages API to a valid request. */
export function anthropicReply(body, project: string, turns: LongTurns, summary?: string): Response {
  const { mods, content } = anthropicScript(body, project, turns, summary);
  if (mods[400]) return refusal("scripted refusal");
  const input = Number(mods.usage ?? estimate([body.system, body.tools, body.messages]));
  const message = {
    id: newId("msg"),
    type: "message",
    role: "assistant",
    model: body.model,
    content,
    stop_reason: content.some((block) => block.type === "tool_use") ? "tool_use" : "end_turn",
    stop_sequence: null,
    usage: {
      input_tokens: 3,
      cache_creation_input_tokens: 0,
      cache_read_input_tokens: Math.max(0, input - 3),
      output_tokens: estimate(content),
    },
  };
  return body.stream ? eventStream([...events(message)]) : Response.json(message);
}
