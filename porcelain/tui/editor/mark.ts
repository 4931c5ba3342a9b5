import { contextTokens } from "../../../plumbing/model/context_tokens.ts";
import type { Operation } from "../../../plumbing/model/edit.ts";
import type { Session } from "../../../plumbing/model/session.ts";
import { grouped } from "../../../plumbing/model/text.ts";

/** The operations that a mark can ask for, weakest first. */
export const MARK_OPS = ["stub", "fold", "drop"] as const;
export type MarkOp = typeof MARK_OPS[number];

export function isMarkOp(op: string | undefined): op is MarkOp {
  return MARK_OPS.includes(op as MarkOp);
}

/** A record of a selection, as `pair-closure` reads it. */
export type MarkEdit = Extract<Operation, { op: MarkOp }> & {
  readonly index: number;
  readonly block?: number;
  readonly keep?: number;
  readonly reason?: string;
};

export interface Mark {
  readonly edit: MarkEdit;
  /** Why pare suggests it. The user's own marks have none. */
  readonly advice?: string;
}

/** A mark to set at an address, or the removal of the one there. */
export type MarkChange = readonly [address: number, mark: Mark | undefined];

const BLOCKS_PER_MESSAGE = 2 ** 24;

/** One number for a message or a block of it. */
export function addressOf({ index, block = -1 }: Pick<MarkEdit, "index" | "block">): number {
  return index * BLOCKS_PER_MESSAGE + block + 1;
}

export function adding(mark: Mark): MarkChange {
  return [addressOf(mark.edit), mark];
}

export function removing({ edit }: Mark): MarkChange {
  return [addressOf(edit), undefined];
}

/** `3 to drop, 12 to fold` */
export function tally(marks: readonly Mark[]): string {
  const byOp = Object.groupBy(marks, ({ edit }) => edit.op);
  return MARK_OPS.toReversed().flatMap((op) => byOp[op] ? `${grouped(byOp[op].length)} to ${op}` : []).join(", ");
}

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
