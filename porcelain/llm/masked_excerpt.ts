import { masked, merged } from "../../plumbing/secrets/spans.ts";
import { plain, plainLine } from "../output/plain.ts";

/** How far past the cut a secret may run and still be recognised whole. A 4096-bit private key takes 3,300. */
const LOOKAHEAD = 8000;

/**
 * The first `length` characters of `text` on one plain line, with `[masked]` for `key` and each recognisable secret.
 * Secrets are found before the cut, so one that straddles it is masked too.
 */
export async function maskedExcerpt(text: string, length: number, key?: string): Promise<string> {
  const { possibleSecrets } = await import("../../plumbing/secrets/possible_secrets.ts");
  // Colour codes go first, or one in the middle of a secret would disguise it.
  const seen = plain(text).trim().slice(0, length + LOOKAHEAD);
  const spans = merged((await possibleSecrets(seen, key)).filter(([start]) => start < length));
  const end = Math.max(length, spans.at(-1)?.[1] ?? 0), ellipsis = seen.length > end ? "…" : "";
  // The cut may fall inside an emoji, and providers reject half of one.
  return plainLine(masked(seen.slice(0, end), spans, "[masked]") + ellipsis).replace(/\p{Surrogate}/gu, "");
}
