import type { Api, Demands } from "../../model/demands.ts";
import type { Severity } from "../../model/fault.ts";
import type { Session } from "../../model/session.ts";
import { isClaude } from "../../tokens/rates.ts";

const NOT_OPENAI = /claude|gemini|gemma|glm|qwen|kimi|deepseek|llama|mistral|devstral|minimax|grok|oss/i;

/** What a session is checked against. */
export interface Rules {
  readonly api?: Api;
  readonly demands?: Demands;
  /** Of what only the API's maker refuses. Other providers who speak its API take more. */
  readonly strictness: Severity;
}

export function rulesOf(session: Session): Rules {
  const { model } = session.about, demands = session.agent.format.demands?.(session);
  const maybeClaude = model === undefined || isClaude(model);
  const api = demands ? demands.api : maybeClaude ? "messages" : undefined;
  const isMakers = api === "responses" ? !NOT_OPENAI.test(model ?? "") : maybeClaude;
  return { api, demands, strictness: isMakers ? "error" : "warning" };
}
