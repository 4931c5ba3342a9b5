import { type Patches, patchJson } from "../../jsonl/patch_json.ts";
import { plannedTokens } from "../../model/context_tokens.ts";
import type { Plan } from "../../model/plan.ts";
import type { Session } from "../../model/session.ts";

/**
 * Lowers a `token_count` line's claim to the size of the fork. Codex takes the context size from the last such line,
 * or from an earlier one after a backtrack, and would compact the fork at once.
 */
export function usageReset(session: Session, plan: Plan): (line: string) => string {
  const size = plannedTokens(session, plan, session.thread);
  const lower = (usage: string): string =>
    usage.replace(/(_tokens"\s*:\s*)(\d+)/g, (_, key: string, count: string) => key + Math.min(Number(count), size));
  const patches: Patches = new Map([["payload", new Map([["info", new Map([["last_token_usage", lower]])]])]]);
  return (line) => patchJson(line, patches);
}
