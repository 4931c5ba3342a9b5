/** A counter's value. What is missing or makes no sense counts as nothing. */
export function count(value: unknown): number {
  return typeof value === "number" && value > 0 && value < Infinity ? value : 0;
}

/** A record's time in milliseconds, or 0 if it has none. */
export function timeOf(timestamp: unknown): number {
  return typeof timestamp === "string" ? Date.parse(timestamp) || 0 : count(timestamp);
}
