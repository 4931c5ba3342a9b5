import type { FaultCode } from "../../model/fault.ts";
import { TOKENS_PER_SIGNATURE_CHARACTER } from "../../tokens/rates.ts";

const SHORTEST = 32;

/**
 * Whether the signature of a Claude model's thinking has lost its end. It is base64 of a protocol buffer, whose field 2
 * states its own length and is nearly all of it.
 */
export function isCutSignature(signature: string): boolean {
  if (signature.length < SHORTEST) return true;
  if (!/^(E|CA)[A-Za-z0-9+/]{11}/.test(signature) || signature.includes(".")) {
    return sealFlaw(signature) !== undefined;
  }
  const head = Uint8Array.fromBase64(signature.slice(0, 12)), field = head[0] === 0x08 ? 2 : 0;
  if (head[field] !== 0x12) return false;
  let length = 0;
  for (let at = field + 1, weight = 1; at < head.length; at++, weight *= 128) {
    length += (head[at] & 0x7f) * weight;
    if (head[at] < 0x80) break;
  }
  return length > signature.length * 3 / 4;
}

/** The flaw of encrypted reasoning in which a tool for removing secrets has left its placeholder. */
export function sealFlaw(sealed: string | undefined): FaultCode | undefined {
  return sealed && /[\s*<[…]|REDACTED|^[A-Z_]+$|^[a-z_]+$/.test(sealed) ? "scrubbed-thinking" : undefined;
}

/** What thinking costs whose text is withheld, and is sent inside this signature. */
export function signatureTokens(signature: string): number {
  return Math.round(signature.length * TOKENS_PER_SIGNATURE_CHARACTER);
}
