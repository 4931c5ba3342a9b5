import { type Patches, patchJson, setTo } from "../../jsonl/walk_json.ts";
import type { Envelope, EnvelopePatch } from "../../model/format.ts";

export const ENVELOPE: Envelope = new Map<string, "parent" | "patched" | "learnt" | Envelope>([
  ["parentUuid", "parent"],
  ["sessionId", "patched"],
  ["session_id", "patched"],
  ["isSidechain", "learnt"],
  ["message", new Map([["usage", "patched"], ["model", "learnt"]] as const)],
]);

const NO_ITERATIONS: Patches = new Map([["iterations", setTo([])]]);

/** Makes the patch for a line of a fork that follows `parentId`, and whose usage is to claim so many tokens. */
export function envelopePatches(
  sourceId: string,
  forkId: string,
): (parentId: string | null, tokens: number) => EnvelopePatch {
  const source = JSON.stringify(sourceId), fork = JSON.stringify(forkId);
  return (parentId, tokens) => (member, value) => {
    if (member === "parentUuid") return JSON.stringify(parentId);
    if (member === "usage") return resetUsage(value, tokens);
    return member === "sessionId" || value === source ? fork : value;
  };
}

/** A `usage` that claims `tokens` of input and nothing else. The client would take a stale one for the context's size. */
function resetUsage(usage: string, tokens: number): string {
  const zeroed = usage.replace(/(_tokens"\s*:\s*)\d+/g, "$010");
  const reset = zeroed.includes('"iterations"') ? patchJson(zeroed, NO_ITERATIONS) : zeroed;
  return tokens ? patchJson(reset, new Map([["input_tokens", setTo(tokens)]])) : reset;
}
