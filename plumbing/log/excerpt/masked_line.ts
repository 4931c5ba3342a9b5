import { oneLine, opening } from "../../model/text.ts";
import { secretsIn } from "../../secrets/secrets_in.ts";

/** This much of a secret is enough to know it by. */
const LONGEST_SECRET = 200;

/** `line` cut to `length` characters. Secrets go first, since the piece of one is no longer recognised. */
export function maskedLine(line: string, length: number): string {
  let masked = opening(line, length + LONGEST_SECRET);
  for (const [start, end] of secretsIn(masked).reverse()) masked = `${masked.slice(0, start)}***${masked.slice(end)}`;
  return oneLine(masked, length);
}
