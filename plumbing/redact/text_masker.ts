import { SecretFinder } from "../secrets/secret_finder.ts";
import { secretsIn, secretTexts } from "../secrets/secrets_in.ts";
import { masked, merged, type Span } from "../secrets/spans.ts";
import { refusalByForm } from "./refusals.ts";

const MASK = "[REDACTED]";

/**
 * Masks secrets in texts that are to be shared. The rules know many a password only by its label, so a secret that
 * was learnt from one text is masked in all others too, in any spelling.
 */
export class TextMasker {
  /** The places masked so far. */
  count = 0;
  readonly #secrets = new Set<string>();
  #finder?: SecretFinder;

  learn(text: string): void {
    for (const secret of secretTexts(text)) {
      if (this.#secrets.has(secret) || refusalByForm(secret)) continue;
      this.#secrets.add(secret);
      this.#finder = undefined;
    }
  }

  mask(text: string): string {
    const spans = merged([...secretsIn(text), ...this.#learntIn(text)]);
    this.count += spans.length;
    return masked(text, spans, MASK);
  }

  #learntIn(text: string): Span[] {
    if (!this.#secrets.size) return [];
    this.#finder ??= new SecretFinder([...this.#secrets]);
    const bytes = new TextEncoder().encode(text), decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    let [byte, character] = [0, 0];
    const advanceTo = (offset: number): number => {
      character += decoder.decode(bytes.subarray(byte, offset)).length;
      byte = offset;
      return character;
    };
    const found = merged(this.#finder.find(bytes).map(({ start, end }) => [start, end]));
    return found.map(([start, end]) => [advanceTo(start), advanceTo(end)]);
  }
}
