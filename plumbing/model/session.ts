import type { ByteSource } from "../jsonl/byte_source.ts";
import type { Agent } from "./agent.ts";
import type { Fault, FaultCode } from "./fault.ts";

export const BLOCK_KINDS = ["prompt", "answer", "thinking", "call", "result", "image", "injected"] as const;
export type BlockKind = typeof BLOCK_KINDS[number];

/** What a block is for, in words that hold for every agent. Policies decide by this, never by a tool's name. */
export type Use =
  // Calls
  | "edit" // changes the file that is its target
  | "plan" // states the whole plan, so the latest one counts
  | "tasks" // states the whole task list, so the latest one counts
  | "task" // adds or changes one task, named by `topic`
  | "task-done" // closes the task named by `topic`
  | "delegate" // asks a subagent for a report
  // Calls or results
  | "reply" // carries the user's own words: an answer to a question, or a refusal
  | "load" // loads a tool or a skill, which is lost with it
  | "launch" // only starts work in the background
  // Thinking
  | "bound" // refused by the API once anything before it has changed
  // Injected text. Without a use it is a standing instruction.
  | "summary" // stands for compacted history
  | "reminder" // superseded by a later one with the same `topic`
  | "snapshot" // a file's contents or diagnostics at the time
  | "output" // what a command of the user's printed
  | "report" // what a background task reported
  | "remark" // about one call, and of no use without it: that its task has ended, or what a hook made of it
  | "listing" // the tools, skills or agents on offer, which the client announces afresh when they are missing
  | "note"; // pare's own

/** What an agent's reader says about a block. */
export interface BlockTraits {
  readonly kind: BlockKind;
  readonly use?: Use;
  /** Pairs a call with its result, and with the images inside that result. */
  readonly callId?: string;
  readonly tool?: string;
  /** What a call acts on: a path, a command, a pattern. */
  readonly target?: string;
  /** The model's own few words on a call, for where the target is too long to show. */
  readonly caption?: string;
  /** What a reminder or a task is about. For a remark, the id of the call that it concerns. */
  readonly topic?: string;
  readonly failed?: boolean;
  /** Damage that shows in the block alone. */
  readonly flaw?: FaultCode;
}

/** A part of a message, as the index holds it. */
export interface Block extends BlockTraits {
  /** Estimated cl100k tokens of the text that is sent. `blockTokens` turns this into context tokens. */
  readonly textTokens: number;
  /** Context tokens that are not text: an image's pixels, encrypted reasoning. */
  readonly opaqueTokens: number;
  /** Tells this block from others. References hold it, so its method never changes. */
  readonly digest: number;
  /** An earlier edit has shortened it. */
  readonly stubbed: boolean;
  /** Held only near the end of a session. Use `blockText`. */
  readonly text?: string;
}

/** `system` covers every line that is not conversation. */
export type Role = "user" | "assistant" | "tool" | "system";

/** What an agent's reader says about one record, without looking at any other. */
export interface Line<Facts = unknown> {
  /** The record's own name for its type. */
  type: string;
  role: Role;
  id: string | null;
  parentId: string | null;
  timestamp: string | null;
  /** Lines of one model response share this, where the agent splits a response over several. */
  response: string | null;
  /** A header, boundary or setting, without which the rest would be misread. No selection removes it. */
  fixed: boolean;
  /** The agent's own notes. Share one object between lines where possible: there can be millions. */
  facts: Facts;
}

/** The `type` of a line that is not a JSON object. */
export const UNREADABLE = "unreadable";
/** The `type` of a line of which a partial read has kept nothing but the byte range. */
export const FORGOTTEN = "forgotten";

/** One non-blank line. */
export interface Message<Facts = unknown> extends Line<Facts> {
  readonly index: number;
  /** The line's byte range in the session's source, without a BOM or a line end. */
  readonly offset: number;
  readonly length: number;
  /** Shared with copies of the message: replace the array, never change it. */
  blocks: readonly Block[];
  /** Its line starts with the remains of another, which the byte range leaves out. Clients skip such a line. */
  torn: boolean;
  /** Sent on resume: on the current branch, and not compacted away. */
  live: boolean;
  /** Discarded by a later line, in a format that has no parents to show it. */
  undone?: boolean;
  turn: number | null;
}

/** A block with its address. */
export interface Place<Facts = unknown> {
  readonly message: Message<Facts>;
  /** The block's number in its message. */
  readonly at: number;
  readonly block: Block;
}

/** A prompt and the messages that it caused. */
export interface Turn {
  readonly number: number;
  /** The prompt, or the first message where there is none. */
  readonly anchor: Message;
  /** In file order. */
  readonly messages: Message[];
}

/** What a session's records say about the session as a whole. */
export interface About {
  id?: string;
  /** The folder and the git branch at the start. */
  cwd?: string;
  branch?: string;
  /** The name that the user gave it. */
  title?: string;
  /** The name that the agent made up. */
  autoTitle?: string;
  /** The id of the session that pare, or cc-session, forked this one from. */
  origin?: string;
  /** When it was forked, RFC 3339. */
  forkedAt?: string;
  /** The latest model to answer. */
  model?: string;
  /** The context size that the latest usage counters claim. */
  usage?: number;
  subagent?: boolean;
}

/** Where a session is. */
export interface SessionFile {
  readonly agent: Agent;
  /** Absolute. */
  readonly path: string;
  /** Known from the file's name, or needed because the file holds several sessions. */
  readonly id?: string;
  /** A name that the agent keeps outside the file. */
  readonly title?: string;
  readonly subagent?: boolean;
  /** Gives the lines, where the file is not in its agent's own form: a snapshot. */
  readonly open?: () => Promise<ByteSource>;
}

/** The index of a session: everything about it but the bodies of its lines. */
export interface Session<Facts = unknown> {
  readonly agent: Agent<Facts>;
  readonly path: string;
  readonly id: string;
  readonly about: About;
  readonly source: ByteSource;
  /** `messages[i].index` is `i`. */
  readonly messages: readonly Message<Facts>[];
  /**
   * The current conversation in the order in which it is sent: the live messages, and those that would be live but for
   * a broken link.
   */
  readonly thread: readonly Message<Facts>[];
  readonly turns: readonly Turn[];
  /** Faults in how the lines hang together. `checkSession` gives these and all the others. */
  readonly linkFaults: readonly Fault[];
}
