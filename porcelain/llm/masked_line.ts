import { plain, plainLine } from "../output/plain.ts";

/** How far past the cut a secret may run and still be recognised whole. A 4096-bit private key takes 3,300. */
const LOOKAHEAD = 8000;

/**
 * The first `length` characters of `text` on one plain line, with `[masked]` for `key` and each recognisable secret.
 * Secrets are found before the cut, so one that straddles it is masked too.
 */
export async function maskedLine(text: string, length: number, key?: string): Promise<string> {
  const { possibleSecrets } = await import("../../plumbing/secrets/possible_secrets.ts");
  // Colour codes go first, or one in the middle of a secret would disguise it.
  const seen = plain(text).trim().slice(0, length + LOOKAHEAD);
  let line = "", at = 0;
  for (const [start, end] of (await possibleSecrets(seen, key)).sort(([a], [b]) => a - b)) {
    if (start >= length) break;
    if (start > at || !line) line += `${seen.slice(at, start)}[masked]`;
    at = Math.max(at, end);
  }
  const cut = seen.length > Math.max(at, length) ? "…" : "";
  // The cut may fall inside an emoji, and providers reject half of one.
  return plainLine(line + seen.slice(at, length) + cut).replace(/\p{Surrogate}/gu, "");
}
