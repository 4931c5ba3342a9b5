import { PareError } from "../errors.ts";
import type { Json } from "../jsonl/json.ts";
import type { FaultCode } from "./fault.ts";
import type { Message, Session } from "./session.ts";

/** How much a log says of what an edit folds. Age is counted in the folded steps that follow. */
export interface LogSize {
  /** The characters of excerpt for a step of age 0. Older steps get less. With 0, a log is a bare list. */
  readonly detail?: number;
  /** Steps of this age or more are only counted, and their narration is left out. */
  readonly horizon?: number;
  /** The characters that stay of an answer, with a reference to the rest. With 0, answers are not listed. */
  readonly keep?: number;
}

/** What stays of a text that is stubbed. */
export interface StubSize {
  /** So many characters: its first, or with `excerpt` the most telling lines of a result. */
  readonly keep?: number;
  /** Whether `keep` is spent on such lines. */
  readonly excerpt?: boolean;
  /** Instead, the lines that the message at this index does not have too. */
  readonly repeats?: number;
}

/** What an edit does. */
export type Operation =
  /** Removes the message, or the block. */
  | { readonly op: "drop" }
  /** Replaces a result, image or injected block with a line that says how to recall it. */
  | ({ readonly op: "stub" } & StubSize)
  /** Moves a step, an answer or a report into a log. A log that is folded is written again. */
  | ({ readonly op: "fold" } & LogSize)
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

/** A stage of the pipeline that adds edits of its own. */
export type Stage = "pair-closure" | "relink";

/** For the end of a switch over `op`: the library's callers need not be typed. */
export function unknownOp(operation: never): PareError {
  const { op } = operation as { op: unknown };
  return new PareError("bad-record", `unknown op "${op}": expected drop, stub, fold, note, mend, relink or flatten`);
}

export const DROP: Operation = { op: "drop" };

/** What each operation has besides `op`, in the order in which it is printed. */
const FIELDS: ReadonlyMap<Operation["op"], readonly string[]> = new Map([
  ["drop", []],
  ["stub", ["keep", "excerpt", "repeats"]],
  ["fold", ["detail", "horizon", "keep"]],
  ["note", ["text"]],
  ["mend", ["fix"]],
  ["relink", ["from", "to"]],
  ["flatten", []],
]);

/** An edit of `message`, or of one of its blocks. `operation` may be any record that has one, such as another edit. */
export function editOf(
  session: Pick<Session, "path" | "id">,
  message: Message,
  operation: Operation,
  reason: string,
  block?: number,
  added_by?: Stage,
): Edit {
  const { path, id: session_id } = session, { index, id } = message, fields = FIELDS.get(operation.op);
  if (!fields) throw unknownOp(operation as never);
  const edit: Json = { op: operation.op, path, session_id, index, block, id: id ?? undefined, reason, added_by };
  // A field that is added takes more room than those above, so none is added without a value.
  for (const name of fields) {
    const value = operation[name as keyof Operation];
    if (value !== undefined) edit[name] = value;
  }
  return edit as Edit;
}

/** The edit that gives `message` the parent `to`. */
export function relinkTo(session: Pick<Session, "path" | "id">, message: Message, to: string | null): Edit {
  return editOf(session, message, { op: "relink", from: message.parentId, to }, "relink");
}
