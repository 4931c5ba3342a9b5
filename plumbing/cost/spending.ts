import { type Bill, type Request, sendsContext, sentTokens } from "../model/meter.ts";
import { costOf, type PriceList, type Prices, scaled, uncachedCost, USUAL_PRICES } from "./prices.ts";

/** Reading the context from the cache, sending it again after the cache lost it, sending what is new, and the reply. */
export const PARTS = ["reads", "rewrites", "new_input", "output"] as const;
export type Parts = Record<typeof PARTS[number], number>;

/** A request's prices in dollars. If they are not known they serve only to weigh it against others. */
export interface Rate {
  readonly prices: Prices;
  readonly isKnown: boolean;
}

/** About what a model costs. No sum that rests on it is shown. */
const UNKNOWN_RATE: Rate = { prices: scaled(USUAL_PRICES, 3e-6), isKnown: false };

/** Prices a request by what it says itself, else by the list, else by what a client says of its model. */
export function rater(list: PriceList, bills: readonly Bill[]): (request: Request) => Rate {
  const billed = new Map<string | undefined, Rate>();
  for (const [model, own] of Map.groupBy(bills, ({ model }) => model)) {
    const dollars = own.reduce((sum, bill) => sum + bill.dollars, 0);
    const weight = own.reduce((sum, bill) => sum + costOf(bill, USUAL_PRICES), 0);
    if (dollars && weight) billed.set(model, { prices: scaled(USUAL_PRICES, dollars / weight), isKnown: true });
  }
  return (request) => {
    // With its output alone, most of a request's price is missing.
    if (!sentTokens(request) && !request.dollars) return UNKNOWN_RATE;
    const listed = list(request), ratios = listed ?? USUAL_PRICES;
    if (request.dollars) return { prices: scaled(ratios, request.dollars / costOf(request, ratios)), isKnown: true };
    return listed ? { prices: listed, isKnown: true } : billed.get(request.model) ?? UNKNOWN_RATE;
  };
}

/** The sums over some requests. */
export class Spending {
  requests = 0;
  /** Those whose price is not known. */
  unpriced = 0;
  readonly usage = { input: 0, cache_read: 0, cache_write: 0, output: 0 };
  readonly tokens: Parts = { reads: 0, rewrites: 0, new_input: 0, output: 0 };
  /** What each part cost, with a usual price for the unpriced requests. Only shares of it are shown. */
  readonly weights: Parts = { reads: 0, rewrites: 0, new_input: 0, output: 0 };
  readonly dollars: Parts = { reads: 0, rewrites: 0, new_input: 0, output: 0 };

  /** `before` is the latest request with the same context. */
  add(request: Request, before: Request | undefined, { prices, isKnown }: Rate): void {
    const { input, cacheRead, cacheWrite, output } = request, uncached = input + cacheWrite;
    const rewritten = before ? Math.max(0, Math.min(sentTokens(before), sentTokens(request)) - cacheRead) : 0;
    const uncachedPrice = uncached && uncachedCost(request, prices) / uncached;
    this.requests++;
    if (!isKnown) this.unpriced++;
    this.usage.input += input;
    this.usage.cache_read += cacheRead;
    this.usage.cache_write += cacheWrite;
    this.usage.output += output;
    this.#addPart("reads", cacheRead, prices.cacheRead, isKnown);
    this.#addPart("rewrites", rewritten, uncachedPrice, isKnown);
    this.#addPart("new_input", uncached - rewritten, uncachedPrice, isKnown);
    this.#addPart("output", output, prices.output, isKnown);
  }

  #addPart(part: keyof Parts, tokens: number, price: number, isKnown: boolean): void {
    this.tokens[part] += tokens;
    this.weights[part] += tokens * price;
    if (isKnown) this.dollars[part] += tokens * price;
  }
}

export function sumOf({ reads, rewrites, new_input, output }: Parts): number {
  return reads + rewrites + new_input + output;
}

/** Whether a request goes on from the one before it in a ledger. A session's own subagents each have a context. */
export function continuesContext(request: Request, isSubagent: boolean): boolean {
  return isSubagent ? request.kind === "subagent" : sendsContext(request);
}
