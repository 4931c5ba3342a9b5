import type { Part } from "../../model/block.ts";
import type { OpenCodeMessage, OpenCodeSession } from "./common/describe.ts";
import { longestResultAt } from "./link.ts";

export function asSent(session: OpenCodeSession, message: OpenCodeMessage, parts: readonly Part[]): readonly Part[] {
  const { kind, version } = message.facts;
  if (version === 1 && kind === "compaction") return [...parts, { kind: "injected", text: "What did we do so far?" }];
  const longest = longestResultAt(session, message);
  return parts.map((part) => {
    const isPruned = version === 1 && kind === "response" && part.kind === "result" && part.unsent;
    if (isPruned) return { ...part, text: "[Old tool result content cleared]", unsent: false };
    if (longest === undefined) return part;
    // What a compaction keeps, 2.x retells as text.
    if (part.kind === "thinking" || part.kind === "image") return { ...part, unsent: true, opaqueTokens: 0 };
    const isCut = part.kind === "result" && !part.failed && part.text.length > longest;
    return isCut ? { ...part, text: `${part.text.slice(0, longest)}\n[truncated]` } : part;
  });
}
