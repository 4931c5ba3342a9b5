import type { ModelPrice } from "@pydantic/genai-prices";
import { type Request, sentTokens, type Usage } from "../model/meter.ts";

/** What one token of each kind costs, in any unit. */
export type Prices = Readonly<Usage>;

/** The list prices of a request in dollars, if its model is known. */
export type PriceList = (request: Request) => Prices | undefined;

/** The ratios that most models have. */
export const USUAL_PRICES: Prices = { input: 1, cacheRead: 0.1, cacheWrite: 1.25, hourWrite: 2, output: 5 };

const DAY_MS = 86_400_000;

/** The prices that came with the package, which fetches newer ones only when it is told to. */
export async function loadPriceList(): Promise<PriceList> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  const known = new Map<string, ModelPrice | undefined>();
  return (request) => {
    const { model, time } = request;
    if (model === undefined) return undefined;
    const key = `${Math.floor(time / DAY_MS)} ${model}`;
    if (!known.has(key)) {
      // A gateway puts the maker's name first.
      const name = model.replace(/^.*(?:\/|\banthropic\.)/, "");
      known.set(key, calcPrice({}, name, { timestamp: new Date(time) })?.model_price);
    }
    const listed = known.get(key);
    return listed && pricesAt(listed, sentTokens(request));
  };
}

/** Some models charge more for a large context. */
function pricesAt(listed: ModelPrice, tokens: number): Prices | undefined {
  const priceOf = (name: string): number | undefined => {
    const price = listed[name];
    if (typeof price !== "object") return price === undefined ? undefined : price / 1e6;
    return (price.tiers.findLast(({ start }) => tokens > start)?.price ?? price.base) / 1e6;
  };
  const input = priceOf("input_mtok"), output = priceOf("output_mtok");
  if (!input || !output) return undefined;
  const cacheRead = priceOf("cache_read_mtok") ?? input, cacheWrite = priceOf("cache_write_mtok") ?? input;
  return { input, cacheRead, cacheWrite, hourWrite: priceOf("cache_write_1h_mtok") ?? cacheWrite, output };
}

/** What these tokens cost. */
export function costOf(usage: Usage, prices: Prices): number {
  return usage.cacheRead * prices.cacheRead + uncachedCost(usage, prices) + usage.output * prices.output;
}

export function scaled({ input, cacheRead, cacheWrite, hourWrite, output }: Prices, by: number): Prices {
  return {
    input: input * by,
    cacheRead: cacheRead * by,
    cacheWrite: cacheWrite * by,
    hourWrite: hourWrite * by,
    output: output * by,
  };
}

/** What it cost to send what the cache did not have. */
export function uncachedCost({ input, cacheWrite, hourWrite }: Usage, prices: Prices): number {
  return input * prices.input + (cacheWrite - hourWrite) * prices.cacheWrite + hourWrite * prices.hourWrite;
}
