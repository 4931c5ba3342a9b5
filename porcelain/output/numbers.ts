import { grouped } from "../../plumbing/model/text.ts";

/** `950`, `1.2k`, `48k`, `1.5M`. */
export function compact(count: number): string {
  if (count < 1000) return String(Math.round(count));
  const [value, unit] = count < 999_500 ? [count / 1e3, "k"] : [count / 1e6, "M"];
  return `${value < 9.95 ? value.toFixed(1) : Math.round(value)}${unit}`;
}

/** `1 turn`, `3 turns`. */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(count)} ${count === 1 ? noun : plural}`;
}

/** A share of a whole, as `37%`. */
export function percent(part: number, whole: number): string {
  return `${whole ? Math.round(100 * part / whole) : 0}%`;
}

/** `950 B`, `1.2 kB`, `48 MB`, `2.1 GB`. */
export function byteSize(bytes: number): string {
  return bytes < 999_500_000 ? `${compact(bytes).replace(/[kM]?$/, " $&")}B` : `${(bytes / 1e9).toFixed(1)} GB`;
}
