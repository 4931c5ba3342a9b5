import { fromMessage, fromResponseItem } from "../items.ts";
import type { Job, ModelRequest } from "../types.ts";
import { anthropicErrors } from "./anthropic_errors.ts";
import { anthropicReply } from "./anthropic_reply.ts";
import { asksClaudeForSummary } from "./anthropic_script.ts";
import { LongTurns } from "./long_turns.ts";
import { openaiErrors } from "./openai_errors.ts";
import { openaiReply } from "./openai_reply.ts";
import { asksOpenaiForSummary } from "./openai_script.ts";
import { estimate, refusal } from "./responses.ts";

// A slice would keep the whole text in memory.
const openingOf = (item) => ({ ...item, text: structuredClone(item.text.slice(0, 500)) });

/** Serves both model APIs on loopback. `requests` gathers the conversation's requests, refused ones included. */
export function serveModels({ project, options }: Job): { url: string; requests: ModelRequest[] } {
  const requests: ModelRequest[] = [];
  const turns = new LongTurns(), { longestRequest = Infinity } = options;
  const routes = {
    "/v1/messages/count_tokens": (body) => Response.json({ input_tokens: estimate(body) }),
    "/v1/messages": (body) => {
      const errors = anthropicErrors(body.messages, options.bindThinking);
      const tokens = estimate([body.system, body.tools, body.messages]), summarises = asksClaudeForSummary(body);
      if (tokens > longestRequest) errors.push(`prompt is too long: ${tokens} tokens > ${longestRequest} maximum`);
      // One without tools is a side request, such as for a title.
      if (body.tools?.length || summarises) {
        const items = body.messages.flatMap(fromMessage);
        const shown = options.brief ? { items: items.map(openingOf), body: {} } : { items, body };
        requests.push({ errors, summarises, tokens, ...shown });
      }
      return errors.length ? refusal(errors[0]) : anthropicReply(body, project, turns, options.summary);
    },
    "/v1/responses": (body) => {
      const errors = openaiErrors(body.input);
      if (estimate(body.input) > longestRequest) errors.push("Your input exceeds the context window of this model.");
      requests.push({
        errors,
        summarises: asksOpenaiForSummary(body),
        items: body.input.flatMap(fromResponseItem),
        body,
      });
      return errors.length ? refusal(errors.join("; ")) : openaiReply(body, turns, options.summary);
    },
  };
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const route = request.method === "POST" && routes[new URL(request.url).pathname];
    return route ? route(await request.json()) : refusal("not found", 404);
  });
  return { url: `http://127.0.0.1:${server.addr.port}`, requests };
}
