import { asObject, asObjects, asString, type Json } from "../../plumbing/jsonl/json.ts";
import type { PROVIDERS } from "../../plumbing/settings/settings.ts";

export interface Prompt {
  /** Must ask for a JSON object: OpenAI's JSON mode rejects a request that does not. */
  readonly system: string;
  readonly user: string;
}

interface ModelReply {
  readonly text?: string;
  readonly refused?: boolean;
}

/** One provider's chat API, with its defaults. */
interface Service {
  readonly label: string;
  readonly host: string;
  readonly path: string;
  readonly model: string;
  readonly keyVariable?: string;
  headers(key?: string): Record<string, string>;
  body(model: string, prompt: Prompt): Json;
  answer(reply: Json): ModelReply;
}

export type ServiceName = "ollama" | typeof PROVIDERS[number];

// Room for the longest shortlist, and for reasoning, which counts against the limit.
const MAX_TOKENS = 4096;

function messages({ system, user }: Prompt): Json[] {
  return [{ role: "system", content: system }, { role: "user", content: user }];
}

/** No temperature is sent, because OpenAI's reasoning models reject one. */
function chatCompletions(options: Json): Pick<Service, "headers" | "body" | "answer"> {
  return {
    headers: (key) => ({ authorization: `Bearer ${key}` }),
    body: (model, prompt) => ({
      model,
      messages: messages(prompt),
      response_format: { type: "json_object" },
      ...options,
    }),
    answer: (reply) => {
      const choice = asObject(asObjects(reply.choices)[0]), { content, refusal } = asObject(choice.message);
      return { text: asString(content), refused: Boolean(refusal) || choice.finish_reason === "content_filter" };
    },
  };
}

export const SERVICES: Readonly<Record<ServiceName, Service>> = {
  ollama: {
    label: "Ollama",
    host: "http://localhost:11434",
    path: "/api/chat",
    model: "llama3.2",
    headers: () => ({}),
    body: (model, prompt) => ({
      model,
      messages: messages(prompt),
      stream: false,
      think: false,
      format: "json",
      options: { temperature: 0, num_predict: MAX_TOKENS },
    }),
    answer: (reply) => ({ text: asString(asObject(reply.message).content) }),
  },
  openai: {
    label: "OpenAI",
    host: "https://api.openai.com",
    path: "/v1/chat/completions",
    model: "gpt-6-luna",
    keyVariable: "OPENAI_API_KEY",
    ...chatCompletions({ max_completion_tokens: MAX_TOKENS }),
  },
  openrouter: {
    label: "OpenRouter",
    host: "https://openrouter.ai",
    path: "/api/v1/chat/completions",
    model: "openai/gpt-6-luna",
    keyVariable: "OPENROUTER_API_KEY",
    ...chatCompletions({ max_tokens: MAX_TOKENS }),
  },
  anthropic: {
    label: "Anthropic",
    host: "https://api.anthropic.com",
    path: "/v1/messages",
    model: "claude-haiku-5-5",
    keyVariable: "ANTHROPIC_API_KEY",
    headers: (key = "") => ({ "x-api-key": key, "anthropic-version": "2023-06-01" }),
    body: (model, { system, user }) => ({
      model,
      max_tokens: MAX_TOKENS,
      system,
      messages: [{ role: "user", content: user }],
    }),
    answer: (reply) => ({
      text: asObjects(reply.content).map((block) => asString(block.text) ?? "").join(""),
      refused: reply.stop_reason === "refusal",
    }),
  },
};
