import { oneLine, opening } from "../../model/text.ts";
import { secretsIn } from "../../secrets/secrets_in.ts";
import { masked } from "../../secrets/spans.ts";

/** This much of a secret is enough to know it by. */
const LONGEST_SECRET = 200;

/** `line` cut to `length` characters. Secrets go first, since the piece of one is no longer recognised. */
export function maskedLine(line: string, length: number): string {
  return oneLine(maskedText(opening(line, length + LONGEST_SECRET)), length);
}

export function maskedText(text: string): string {
  return masked(text, secretsIn(text), "***");
}
