import { contextTokens } from "../../../plumbing/model/context_tokens.ts";
import type { Session } from "../../../plumbing/model/session.ts";

/** A session's size as the header shows it, or a change of that size. */
export interface Figures {
  readonly turns: number;
  readonly tokens: number;
}

export function figuresOf(session: Session): Figures {
  return {
    turns: session.turns.filter(({ messages }) => messages.some(({ blocks }) => blocks.length)).length,
    tokens: contextTokens(session, session.thread),
  };
}
