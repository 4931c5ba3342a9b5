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
  readonly reason: string;
};

/** Reasons of the edits that `pair-closure` adds. */
export const CLOSURE_REASONS: ReadonlySet<string> = new Set(["tool-pair", "turn"]);

/** Reasons of the drops that nobody selected, and a safe fork cannot do without. They never widen to a turn. */
export const REPAIR_REASONS: ReadonlySet<string> = new Set([
  "stale-thinking",
  "dead-branch",
  "bookkeeping",
  "unreadable",
]);

export const DROP: Operation = { op: "drop" };

/** An edit of `message`, or of one of its blocks. */
export function editOf(
  session: Pick<Session, "path" | "id">,
  message: Message,
  operation: Operation,
  reason: string,
  block?: number,
): Edit {
  const { path, id } = session, { op } = operation;
  const edit = { op, path, session_id: id, index: message.index, block, id: message.id ?? undefined, reason };
  // Most edits have no fields of their own, and copying none is not free.
  return (op === "drop" || op === "fold" ? edit : Object.assign(edit, operation)) as Edit;
}
