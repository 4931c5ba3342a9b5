import { PareError } from "../errors.ts";
import type { Edit } from "../model/edit.ts";
import type { Selection } from "../model/selection.ts";
import { FORGOTTEN, type Message, type Session } from "../model/session.ts";
import { isSamePath } from "../storage/paths.ts";

export function messageAt({ messages }: Session, index: number): Message {
  if (messages[index]) return messages[index];
  const range = `the session has ${messages.length} messages, from @0 to @${messages.length - 1}`;
  throw new PareError("out-of-range", `@${index} is out of range: ${range}`);
}

/** Where a record points. A bare index has only that. */
export type Address = Pick<Edit, "index"> & Partial<Pick<Edit, "path" | "session_id" | "block">> & {
  readonly id?: string | null;
};

/** The messages that one record selects. */
export function targetsOf(session: Session, selection: Selection): Message[] {
  if (typeof selection === "number") return [messageAt(session, selection)];
  if ("index" in selection) return [targetOf(session, selection)];
  return selection.indices.map((index) =>
    targetOf(session, { path: selection.path, session_id: selection.session_id, index })
  );
}

/** The indices that these records select, each once. */
export function selectedIndices(session: Session, selection: readonly Selection[]): number[] {
  return [...new Set(selection.flatMap((record) => targetsOf(session, record).map(({ index }) => index)))];
}

/** The message that a record is about, once it is sure that the record was made for this session as it now is. */
export function targetOf(
  session: Session,
  { path = session.path, session_id = session.id, index, block, id }: Address,
): Message {
  if (!isSamePath(path, session.path) || session_id !== session.id) {
    throw new PareError(
      "mixed-plan",
      `the plan is about two sessions: ${session.id} at ${session.path}, and ${session_id} at ${path}`,
    );
  }
  const message = messageAt(session, index);
  if (message.type === FORGOTTEN) return message;
  if (typeof id === "string" && id !== message.id) {
    const cause = `@${index} has the id ${message.id}, and the plan expects ${id}`;
    throw new PareError("stale-plan", cause, "The session has changed. Make the plan again.");
  }
  if (block !== undefined && !message.blocks[block]) {
    throw new PareError("out-of-range", `@${index} has no block ${block}`, "`pare ls-blocks` lists them.");
  }
  return message;
}
