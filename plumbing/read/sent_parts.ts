import type { Part } from "../model/block.ts";
import { readParts } from "../model/bodies.ts";
import { blockTokens } from "../model/context_tokens.ts";
import type { Message, Place, Session } from "../model/session.ts";
import { stepAt } from "../model/steps.ts";

/** Something that the model will get. Its text is empty if it is an image, or is sent encrypted. */
export interface SentPart extends Pick<Part, "kind" | "use" | "tool" | "text"> {
  readonly message: Message;
  readonly tokens: number;
  /** A call without a result. The client leaves it out, or makes up a result that says that it was interrupted. */
  readonly isUnanswered: boolean;
  /** For a result: its call. Some clients send parallel results in the order of their calls. */
  readonly call?: Place;
}

/** What a resume sends of a session, in order. The client adds its system prompt, its tools and the next prompt. */
export function* sentParts(session: Session): Generator<SentPart> {
  const { format } = session.agent;
  for (const message of session.thread.filter(({ live }) => live)) {
    // Linking may have taken away a message's blocks, or have found them to be of another kind.
    const own = readParts(session, message).slice(0, message.blocks.length);
    for (const [at, part] of (format.asSent?.(session, message, own) ?? own).entries()) {
      if (part.unsent && !part.opaqueTokens) continue;
      const block = message.blocks.at(at), { kind, use, tool, callId } = block ?? part;
      const step = stepAt(session, message, at), call = kind === "result" ? step?.call : undefined;
      const isUnanswered = callId !== undefined && !step?.outputs.some(({ message }) => message.live);
      const tokens = block ? blockTokens(session, block) : 0;
      yield { kind, use, tool, text: part.unsent ? "" : part.text, message, tokens, isUnanswered, call };
    }
  }
}
