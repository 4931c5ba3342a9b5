import { blockTokens, messageTokens } from "../model/context_tokens.ts";
import type { Edit } from "../model/edit.ts";
import type { Session } from "../model/session.ts";

/** What the messages and blocks that these edits are about cost on resume. No two of the edits may overlap. */
export function removedTokens(session: Session, edits: readonly Edit[]): number {
  return edits.reduce((sum, { index, block }) => {
    const message = session.messages[index];
    if (!message.live) return sum;
    return sum + (block === undefined ? messageTokens(session, message) : blockTokens(session, message.blocks[block]));
  }, 0);
}
