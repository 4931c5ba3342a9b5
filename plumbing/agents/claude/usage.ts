import { plannedTokens } from "../../model/context_tokens.ts";
import { isDropped, type Plan } from "../../model/plan.ts";
import { type ClaudeMessage, type Facts, isResponse } from "./describe.ts";
import type { ClaudeSession } from "./link.ts";

/** Without counters the client guesses from the content, and can guess double. From this size, that could make it compact. */
const GUESSES_TOO_HIGH = 80_000;
/** About what the system prompt and the tools add. */
const SET_UP_TOKENS = 15_000;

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
  const at = thread.findLastIndex((line) => isResponse(line) && !isDropped(plan, line));
  const tokens = plannedTokens(session, plan, thread.slice(0, at + 1));
  if (tokens < GUESSES_TOO_HIGH) return undefined;
  return {
    line: thread[at],
    tokens: Math.min(tokens + SET_UP_TOKENS, Math.max(about.usage ?? Infinity, GUESSES_TOO_HIGH)),
  };
}
