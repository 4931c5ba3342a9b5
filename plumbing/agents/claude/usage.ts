import { type Patches, patchJson, setTo } from "../../jsonl/patch_json.ts";
import { plannedTokens } from "../../model/context_tokens.ts";
import { isDropped, type Plan } from "../../model/plan.ts";
import type { ClaudeMessage, Facts } from "./describe.ts";
import type { ClaudeSession } from "./link.ts";

/** Without counters the client guesses from the content, and can guess double. From this size, that could make it compact. */
const GUESSES_TOO_HIGH = 80_000;
/** About what the system prompt and the tools add. */
const SET_UP_TOKENS = 15_000;

const NO_ITERATIONS: Patches = new Map([["iterations", setTo([])]]);

/** A `usage` that claims `tokens` of input and nothing else. The client would take a stale one for the context's size. */
export function resetUsage(usage: string, tokens: number): string {
  const zeroed = usage.replace(/(_tokens"\s*:\s*)\d+/g, "$010");
  const reset = zeroed.includes('"iterations"') ? patchJson(zeroed, NO_ITERATIONS) : zeroed;
  return tokens ? patchJson(reset, new Map([["input_tokens", setTo(tokens)]])) : reset;
}

export interface UsageClaim {
  readonly line: ClaudeMessage;
  readonly tokens: number;
}

/** For a large fork, the last response and the size that it should claim. All others claim nothing. */
export function usageClaim(
  session: ClaudeSession,
  plan: Plan<Facts>,
): UsageClaim | undefined {
  const { thread, about } = session;
  const at = thread.findLastIndex((line) =>
    line.role === "assistant" && line.facts.kind === "message" && !line.facts.synthetic && !isDropped(plan, line)
  );
  const tokens = plannedTokens(session, plan, thread.slice(0, at + 1));
  if (tokens < GUESSES_TOO_HIGH) return undefined;
  return {
    line: thread[at],
    tokens: Math.min(tokens + SET_UP_TOKENS, Math.max(about.usage ?? Infinity, GUESSES_TOO_HIGH)),
  };
}
