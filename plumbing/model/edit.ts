import { PareError } from "../errors.ts";
import type { FaultCode } from "./fault.ts";
import type { Message, Session } from "./session.ts";

/** What an edit does. */
export type Operation =
  /** Removes the message, or the block. */
  | { readonly op: "drop" }
  /** Replaces a result, image or injected block with a line that says how to recall it, after `keep` characters. */
  | { readonly op: "stub"; readonly keep?: number }
  /** Removes a step and lists it in its turn's note. */
  | { readonly op: "fold" }
  /** Adds injected text after the message. */
  | { readonly op: "note"; readonly text: string }
  /** Mends a fault that `fsck` knows. */
  | { readonly op: "mend"; readonly fix: FaultCode }
  /** Points the message at another parent. */
  | { readonly op: "relink"; readonly from: string | null; readonly to: string | null }
  /** Keeps only what is live, as one chain. It stands at index 0 and concerns the whole session. */
  | { readonly op: "flatten" };

/** One change to a session. A plan is a list of these. */
export type Edit = Operation & {
  readonly path: string;
  readonly session_id: string;
  readonly index: number;
  readonly block?: number;
  /** The message's own id, by which a stale plan is noticed. */
  readonly id?: string;
  /** A label for people. Nothing is decided by it. */
  readonly reason: string;
  /** The stage that added it, if nobody selected it. What `relink` adds is never widened. */
  readonly added_by?: Stage;
};

export type Stage = "pair-closure" | "relink";

/** For the end of a switch over `op`: the library's callers need not be typed. */
export function unknownOp(operation: never): PareError {
  const { op } = operation as { op: unknown };
  return new PareError("bad-record", `unknown op "${op}": expected drop, stub, fold, note, mend, relink or flatten`);
}

export const DROP: Operation = { op: "drop" };

/** An edit of `message`, or of one of its blocks. */
export function editOf(
  session: Pick<Session, "path" | "id">,
  message: Message,
  operation: Operation,
  reason: string,
  block?: number,
): Edit {
  const { path, id } = session, { op, ...fields } = operation;
  return {
    op,
    path,
    session_id: id,
    index: message.index,
    block,
    id: message.id ?? undefined,
    reason,
    ...fields,
  } as Edit;
}
