// When to compact. A compaction has a price, and then makes every request cheaper by the surplus: the tokens that it
// takes out. Nobody knows how many requests will follow.
//
// - On a cold cache the next request writes the whole context anew, so a trim pays at once.
// - On a warm one the choice is between renting and buying. For a context that keeps growing, the cheapest interval is
//   the one in which the rent of the surplus adds up to the price. The next chance is a whole turn away, so the rent of
//   that turn counts too.

import type { Terms } from "./terms.ts";

/** A context of fewer tokens is left alone. */
export const SMALL_CONTEXT = 100_000;
/** A compaction loses a little, so it must take out this share of the context beyond what is read again. */
const LEAST_SURPLUS = 0.1;

/** About how long an agent's summary is. */
export const SUMMARY_TOKENS = 4500;
/** About how much an agent reads again after a compaction. It errs on the dear side: the median is 13,000. */
export const REREAD_TOKENS = 20_000;
const REREAD_STEP = { tokens: 5000, output: 200 };

/** A trim needs no model. A summary is written while the cache is warm, and stands beside the record. */
export type CompactionKind = "trim" | "summarise";

/** A request that carried the context. */
export interface CarryingRequest {
  readonly tokens: number;
  /** How many of them the cache had. */
  readonly cached: number;
}

export interface Context {
  readonly tokens: number;
  /** The requests since the latest compaction. */
  readonly carried: readonly CarryingRequest[];
  /** The mean number of requests in the turns so far. */
  readonly turnLength: number;
  readonly terms: Terms;
}

/** The context tokens of a history, and of the record that would take its place. */
export interface Sizes {
  readonly before: number;
  readonly after: number;
}

/** If an action does not pay even with these, nothing needs measuring. */
export const BEST_SIZES: Sizes = { before: Infinity, after: 0 };

/** The tokens of the context right after the action. What is not history, such as the system prompt, stays. */
export function tokensAfter(action: CompactionKind, tokens: number, { before, after }: Sizes): number {
  return Math.max(0, tokens - before) + after + (action === "summarise" ? SUMMARY_TOKENS : 0);
}

/** Whether a trim on a cold return pays, or a summary at the end of a turn. */
export function pays(action: CompactionKind, { tokens, carried, turnLength, terms }: Context, sizes: Sizes): boolean {
  const kept = tokensAfter(action, tokens, sizes) + REREAD_TOKENS, surplus = tokens - kept;
  if (tokens < SMALL_CONTEXT || surplus < tokens * LEAST_SURPLUS) return false;
  const rereading = rereadingCost(REREAD_TOKENS, kept, terms);
  // An agent reads files again only to go on working, which takes at least as many requests.
  if (action === "trim") return surplus * (terms.write + REREAD_TOKENS / REREAD_STEP.tokens * terms.read) > rereading;
  const rewriting = (sizes.after + SUMMARY_TOKENS + REREAD_TOKENS) * terms.write;
  const rent = rentPaid(carried, kept, terms) + turnLength * surplus * terms.read;
  return rent >= summaryCost(tokens, terms) + rewriting + rereading;
}

export function summaryCost(tokens: number, { read, output }: Terms): number {
  return tokens * read + SUMMARY_TOKENS * output;
}

/** The requests that it takes to read so many tokens again, in a context of this size. */
export function rereadingCost(reread: number, tokens: number, { read, output }: Terms): number {
  return reread / REREAD_STEP.tokens * (tokens * read + REREAD_STEP.output * output);
}

/** What it has cost to send again all that lay beyond `kept` tokens. The first sending was no waste. */
function rentPaid(carried: readonly CarryingRequest[], kept: number, { read, write }: Terms): number {
  let rent = 0;
  for (let at = 1; at < carried.length; at++) {
    const resent = Math.min(carried[at].tokens, carried[at - 1].tokens), surplus = Math.max(0, resent - kept);
    const missed = Math.min(surplus, Math.max(0, resent - carried[at].cached));
    rent += (surplus - missed) * read + missed * write;
  }
  return rent;
}
