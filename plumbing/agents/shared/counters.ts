import type { Usage } from "../../model/meter.ts";

/** A counter's value. What is missing or makes no sense counts as nothing. */
export function count(value: unknown): number {
  return typeof value === "number" && value > 0 && value < Infinity ? value : 0;
}

/** A record's time in milliseconds, or 0 if it has none. */
export function timeOf(timestamp: unknown): number {
  return typeof timestamp === "string" ? Date.parse(timestamp) || 0 : count(timestamp);
}

/** A request's tokens from the values that a record has for them, or undefined if it counts none. */
export function usageOf(stated: Partial<Record<keyof Usage, unknown>>): Usage | undefined {
  const input = count(stated.input), output = count(stated.output);
  const cacheRead = count(stated.cacheRead), cacheWrite = count(stated.cacheWrite);
  if (!input && !output && !cacheRead && !cacheWrite) return undefined;
  return { input, cacheRead, cacheWrite, hourWrite: Math.min(cacheWrite, count(stated.hourWrite)), output };
}

/** The same where the count of what was `sent` includes what the cache gave and took. */
export function usageOfSent(sent: unknown, read: unknown, written: unknown, output: unknown): Usage | undefined {
  if (!count(sent) && !count(output)) return undefined;
  return usageOf({ input: count(sent) - count(read) - count(written), cacheRead: read, cacheWrite: written, output });
}

/** An id for a request whose record has none that lasts. */
export function idByUsage(time: number, { input, cacheRead, output }: Usage): string {
  return `${time} ${input} ${cacheRead} ${output}`;
}
