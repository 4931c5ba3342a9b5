import { type Request, sentTokens } from "../model/meter.ts";
import type { Prices } from "./prices.ts";

/** What a session pays for a token, in any one unit, and how long its cache lasts. */
export interface Terms {
  /** For one that the cache has. */
  readonly read: number;
  /** For one that it does not have. */
  readonly write: number;
  readonly output: number;
  /** In milliseconds since the latest request. */
  readonly lifetime: number;
}

const MINUTE_MS = 60_000;
export const SHORT_LIFETIME = 5 * MINUTE_MS;
const LONG_LIFETIME = 60 * MINUTE_MS;

/** Whether less than half of the context of the request before was still in the cache. */
export function missedCache(request: Request, before: Request): boolean {
  return request.cacheRead < Math.min(sentTokens(before), sentTokens(request)) / 2;
}

/** The terms that these requests of one context show. The client's word for the cache's lifetime is better. */
export function cacheTermsOf(requests: readonly Request[], prices: Prices, lifetime?: number): Terms {
  const written = requests.findLast(({ cacheWrite }) => cacheWrite > 0);
  const isLong = lifetime === undefined ? Boolean(written?.hourWrite) : lifetime >= LONG_LIFETIME;
  const hasCache = !requests.length || written !== undefined || requests.some(({ cacheRead }) => cacheRead > 0);
  const writePrice = isLong ? prices.hourWrite : prices.cacheWrite;
  return {
    read: hasCache ? prices.cacheRead : prices.input,
    write: written || !requests.length ? writePrice : prices.input,
    output: prices.output,
    // A cache that charges nothing for writing promises no lifetime, and often outlasts the usual one.
    lifetime: Math.max(lifetime ?? (isLong ? LONG_LIFETIME : SHORT_LIFETIME), written ? 0 : longestHit(requests)),
  };
}

/** The longest pause after which the cache still had the context. */
function longestHit(requests: readonly Request[]): number {
  let longest = 0;
  for (let at = 1; at < requests.length; at++) {
    const request = requests[at], before = requests[at - 1];
    if (!missedCache(request, before)) longest = Math.max(longest, request.time - before.time);
  }
  return longest;
}
