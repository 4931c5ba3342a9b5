import type { Part } from "../model/block.ts";
import { readParts, threadPlaces } from "../model/bodies.ts";
import type { Place, Session } from "../model/session.ts";

/** A block that the model will get, with its text as it is sent. */
export interface SentPart extends Place {
  readonly text: string;
}

/** What a resume sends of a session, in order. The client adds its system prompt, its tools and the next prompt. */
export function* sentParts(session: Session): Generator<SentPart> {
  for (const place of threadPlaces(session)) {
    if (!place.message.live) continue;
    const part: Part | undefined = readParts(session, place.message)[place.at];
    if (part && (!part.unsent || part.opaqueTokens)) yield { ...place, text: part.unsent ? "" : part.text };
  }
}
