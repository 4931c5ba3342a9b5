import type { Changes } from "./changes.ts";
import type { FaultCode } from "./fault.ts";
import type { Message } from "./session.ts";

/** The identity of the session that is being written. */
export interface Fork {
  readonly id: string;
  /** RFC 3339. */
  readonly time: string;
  readonly title: string;
  /** The result replaces its source, and so keeps that one's id and header. */
  readonly inPlace: boolean;
  /** Its model will have pare's recall tool. */
  readonly recallTool?: boolean;
}

/** The identity of a session that is written from nothing, to go on with another agent's work. */
export interface NewSession extends Fork {
  readonly cwd: string;
  readonly branch?: string;
  /** The id of the session that it goes on from. It becomes `about.origin`, and `time` becomes `about.forkedAt`. */
  readonly origin: string;
}

/** Something that pare adds to a conversation. Only a step's `output` may hold anything from a tool. */
export type Addition =
  | { readonly kind: "prompt" | "answer" | "note"; readonly text: string }
  /** A call of the agent's shell tool, with its result. */
  | { readonly kind: "step"; readonly command: string; readonly output: string };

/** An addition, and the message that it should follow or whose place it takes. */
export interface PlacedAddition {
  readonly after: Message;
  readonly addition: Addition;
}

/** New values for what a block states about itself. */
export interface Correction {
  readonly callId?: string;
  readonly tool?: string;
  readonly mediaType?: string;
}

/** All that happens to one message. */
export interface Change {
  dropped: boolean;
  /** By block number: its new text, or null if it is removed. Of no meaning once the message is dropped. */
  blocks: ReadonlyMap<number, string | null>;
  /** What is added around it. In a flat fork, `after` also follows a message that is dropped. */
  before: readonly Addition[];
  after: readonly Addition[];
  /** Its new parent. */
  parentId?: string | null;
  /** The faults to mend. The writer of every agent is spared `lone-surrogate`. */
  fixes: readonly FaultCode[];
  /** By block number. Each comes with one of `fixes`. */
  corrections?: ReadonlyMap<number, Correction>;
  /** The ids of its calls that are to be answered with an error, as corrected. */
  unanswered: readonly string[];
  /** The index of the message that it now follows. The plan's sequence and relinks show this too. */
  movedAfter?: number;
}

/** Edits gathered by message, as an agent's writer wants them. */
export interface Plan<Facts = unknown> {
  /** The fork has only what is live, as one chain. */
  readonly flat: boolean;
  /** The messages in the fork's order, with those that edits drop still among them. */
  readonly sequence: readonly Message<Facts>[];
  readonly changes: Changes;
  /** The calls that are folded, rather than dropped for good. */
  readonly folded: Set<string>;
}

export function isDropped(plan: Plan, message: Message): boolean {
  return plan.changes.get(message.index)?.dropped ?? false;
}

/** Whether a block is gone, with its message or by itself. */
export function isRemoved(plan: Plan, message: Message, at: number): boolean {
  const change = plan.changes.get(message.index);
  return change !== undefined && (change.dropped || change.blocks.get(at) === null);
}

/** Whether a block is gone or stubbed. */
export function isChanged(plan: Plan, message: Message, at: number): boolean {
  const change = plan.changes.get(message.index);
  return change !== undefined && (change.dropped || change.blocks.has(at));
}

export function hasFix(plan: Plan, message: Message, fix: FaultCode): boolean {
  return plan.changes.get(message.index)?.fixes.includes(fix) ?? false;
}

/** A message's parent once the plan's relinks are made. */
export function plannedParent(plan: Plan, message: Message): string | null {
  const relinked = plan.changes.get(message.index)?.parentId;
  return relinked === undefined ? message.parentId : relinked;
}
