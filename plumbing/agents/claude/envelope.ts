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
  // Each line of a response repeats its usage.
  let latest = { usage: "", reset: "" };
  return (parentId, tokens) => (member, value) => {
    if (member === "parentUuid") return JSON.stringify(parentId);
    if (member !== "usage") return member === "sessionId" || value === source ? fork : value;
    if (value !== latest.usage) latest = { usage: value, reset: resetUsage(value) };
    return tokens ? patchJson(latest.reset, new Map([["input_tokens", setTo(tokens)]])) : latest.reset;
  };
}

/** A `usage` that claims nothing. The client would take a stale one for the context's size. */
function resetUsage(usage: string): string {
  const single = usage.includes('"iterations"') ? patchJson(usage, NO_ITERATIONS) : usage;
  return single.replace(/(_tokens"\s*:\s*)\d+/g, "$010");
}
