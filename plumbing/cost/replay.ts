import { type Request, sentTokens } from "../model/meter.ts";
import {
  BEST_SIZES,
  type CarryingRequest,
  type CompactionKind,
  pays,
  rereadingCost,
  SUMMARY_TOKENS,
  summaryCost,
} from "./rule.ts";
import { missedCache, type Terms } from "./terms.ts";

/** What a replay takes for granted. It also assumes that the agent does the same work after a compaction. */
export interface Assumptions {
  readonly terms: Terms;
  /** The tokens that the agent reads again after each compaction. */
  readonly reread: number;
  /** The tokens of the record that an action would leave after so many requests. Without it, none is taken. */
  readonly recordTokens?: (action: CompactionKind, at: number) => number;
}

export interface Replay {
  /** For each request, in the unit of the terms, with what a compaction beside it cost. */
  readonly costs: readonly number[];
  /** Each comes before the request with this number. */
  readonly compactions: readonly { readonly at: number; readonly action: CompactionKind }[];
  /** The size of the context at each request. */
  readonly tokens: readonly number[];
}

/** How long a summary takes to write. */
const SUMMARY_MS = 60_000;
/** A context that falls below this share was compacted or rewound. */
const SHRUNK = 0.6;

/** A summary on its way. */
interface Pending {
  readonly ready: number;
  /** What the compaction will take out. Work done meanwhile stays. */
  readonly surplus: number;
}

export function hasShrunk(request: Request, before: Request): boolean {
  return sentTokens(request) < sentTokens(before) * SHRUNK;
}

/**
 * What one context's requests would have cost with their recorded growth, output and pauses, if the extensions had
 * followed the rule. They know only the past: a summary is started and paid for as a turn ends, even the last, and its
 * compaction comes before the first prompt that finds it ready.
 */
export function replay(requests: readonly Request[], { terms, reread, recordTokens }: Assumptions): Replay {
  const fixed = requests.length ? sentTokens(requests[0]) : 0;
  const compactions: { at: number; action: CompactionKind }[] = [], sizes: number[] = [], costs: number[] = [];
  let tokens = 0, turns = 0, carried: CarryingRequest[] = [], pending: Pending | undefined;

  /** What the action takes out, if the rule is for it. */
  function surplusOf(action: CompactionKind, at: number): number | undefined {
    // The latest response is history too, and the record has it.
    const context = { tokens: tokens + requests[at - 1].output, carried, turnLength: at / (turns || 1), terms };
    if (!recordTokens || !pays(action, context, BEST_SIZES)) return undefined;
    const before = context.tokens - fixed, after = recordTokens(action, at);
    if (!pays(action, context, { before, after })) return undefined;
    return before - after - (action === "summarise" ? SUMMARY_TOKENS : 0);
  }

  for (const [at, request] of requests.entries()) {
    const before = requests[at - 1] as Request | undefined;
    let cost = 0;
    let cached = before && missedCache(request, before) ? Math.min(request.cacheRead, tokens) : tokens;

    if (before && request.prompted) {
      const isReady = pending !== undefined && request.time >= pending.ready;
      const isCold = request.time - before.time > terms.lifetime;
      const surplus = isReady ? pending!.surplus : isCold ? surplusOf("trim", at) : undefined;
      if (surplus !== undefined) {
        compactions.push({ at, action: isReady ? "summarise" : "trim" });
        tokens += reread - surplus;
        cost += rereadingCost(reread, tokens, terms);
        // Half of what is not history is the tools, which come first and stay in the cache.
        cached = Math.min(cached, fixed / 2);
        [carried, pending] = [[], undefined];
      }
    }

    if (!before || hasShrunk(request, before)) [tokens, carried, pending] = [sentTokens(request), [], undefined];
    else tokens = Math.max(Math.min(fixed, tokens), tokens + sentTokens(request) - sentTokens(before));
    cached = Math.min(cached, tokens);
    cost += cached * terms.read + (tokens - cached) * terms.write + request.output * terms.output;
    carried.push({ tokens, cached });
    sizes.push(tokens);
    if (request.prompted) turns++;

    const endsTurn = requests[at + 1]?.prompted ?? true;
    const surplus = endsTurn && !pending ? surplusOf("summarise", at + 1) : undefined;
    if (surplus !== undefined) {
      cost += summaryCost(tokens, terms);
      pending = { ready: request.time + SUMMARY_MS, surplus };
    }
    costs.push(cost);
  }
  return { costs, compactions, tokens: sizes };
}
