import { blockText, readParts } from "./bodies.ts";
import type { Place, Session } from "./session.ts";

/** All that a block holds: its text, or the data of its image. Compare this, never digests, which are samples. */
export function contentOf(session: Session, place: Place): string {
  if (place.block.kind !== "image") return blockText(session, place);
  return readParts(session, place.message)[place.at]?.image?.base64 ?? "";
}

/** A 64-bit hash of every character of `text`, for where equal texts must be found and cannot be held. */
export function hashOf(text: string): string {
  let low = 0x811c9dc5, high = text.length;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(high ^ (high >>> 15) ^ unit, 0x5bd1e995);
  }
  return `${(low >>> 0).toString(36)}.${(high >>> 0).toString(36)}`;
}
