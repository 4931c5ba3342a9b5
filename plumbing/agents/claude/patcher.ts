import { type Patches, patchJson, setTo } from "../../jsonl/patch_json.ts";
import type { Envelope } from "../../model/format.ts";
import type { Fork } from "../../model/plan.ts";
import type { ClaudeSession } from "./link.ts";

export const ENVELOPE: Envelope = new Map<string, "parent" | "patched" | "learnt" | Envelope>([
  ["parentUuid", "parent"],
  ["sessionId", "patched"],
  ["session_id", "patched"],
  ["isSidechain", "learnt"],
  ["message", new Map([["usage", "patched"], ["model", "learnt"]] as const)],
]);

const NO_ITERATIONS: Patches = new Map([["iterations", setTo([])]]);

/** Makes the patches that give a fork's lines their session id, their parent and their usage counters. */
export class Patcher {
  readonly #patches: Map<string, ((value: string) => string) | Patches>;
  /** The values for the line that is being patched, so that one map of patches serves all lines. */
  #current = { parentId: null as string | null, tokens: 0 };

  constructor(session: ClaudeSession, fork: Fork) {
    const forkId = setTo(fork.id), sourceId = JSON.stringify(session.id);
    this.#patches = new Map<string, ((value: string) => string) | Patches>([
      ["sessionId", forkId],
      ["session_id", (value): string => value === sourceId ? forkId() : value],
      ["parentUuid", (): string => JSON.stringify(this.#current.parentId)],
      ["message", new Map([["usage", (usage): string => resetUsage(usage, this.#current.tokens)]])],
    ]);
    // The client resumes no sidechain, and the fork of a subagent's session is a session of its own.
    if (session.about.subagent) this.#patches.set("isSidechain", setTo(false));
  }

  /** The patch for a line that follows `parentId`, and whose usage is to claim so many tokens. */
  patchFor(parentId: string | null, tokens = 0): (text: string) => string {
    return (text) => {
      this.#current = { parentId, tokens };
      return patchJson(text, this.#patches);
    };
  }
}

/** A `usage` that claims `tokens` of input and nothing else. The client would take a stale one for the context's size. */
function resetUsage(usage: string, tokens: number): string {
  const zeroed = usage.replace(/(_tokens"\s*:\s*)\d+/g, "$010");
  const reset = zeroed.includes('"iterations"') ? patchJson(zeroed, NO_ITERATIONS) : zeroed;
  return tokens ? patchJson(reset, new Map([["input_tokens", setTo(tokens)]])) : reset;
}
