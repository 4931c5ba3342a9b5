import { oneLine } from "../../model/text.ts";
import { secretsIn } from "../../secrets/secrets_in.ts";

/** `line` cut to `length` characters. Secrets go first, since the piece of one is no longer recognised. */
export function maskedLine(line: string, length: number): string {
  const masked = secretsIn(line).reduceRight(
    (text, [start, end]) => `${text.slice(0, start)}***${text.slice(end)}`,
    line,
  );
  return oneLine(masked, length);
}
