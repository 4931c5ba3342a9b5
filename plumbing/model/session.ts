import type { ByteSource } from "../jsonl/byte_source.ts";
import type { LineCounter } from "../tokens/line_counter.ts";
import type { Rates } from "../tokens/rates.ts";
import type { Agent } from "./agent.ts";
import type { Block, Part } from "./block.ts";
import type { Fault } from "./fault.ts";
import type { MessageSet } from "./message_set.ts";
import type { PlaceMap } from "./place_map.ts";
import type { Step } from "./steps.ts";

/** `system` covers every line that is not conversation. */
export type Role = "user" | "assistant" | "tool" | "system";

/** What an agent's reader says about one record, without looking at any other. */
export interface Description<Facts = unknown> {
  /** The record's own name for its type. */
  type: string;
  /** Who speaks in it. */
  role: Role;
  /** The record's own id, in a format that has them. */
  id: string | null;
  /** The id of the record that it follows. */
  parentId: string | null;
  /** As the client wrote it, which is mostly RFC 3339. */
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
export interface Message<Facts = unknown> extends Description<Facts> {
  /** Its place among the non-blank lines, from 0. People write it `@12`. */
  readonly index: number;
  /** The line's byte range in the session's source, without a BOM or a line end. */
  readonly offset: number;
  /** The bytes of that range. */
  readonly length: number;
  /** Shared with copies of the message: replace the array, never change it. */
  blocks: readonly Block[];
  /** Its line starts with the remains of another, which the byte range leaves out. Clients skip such a line. */
  torn: boolean;
  /** Raw line breaks have split its record, or the one of which it is an `UNREADABLE` rest. `readBytes` joins them. */
  split?: boolean;
  /** Sent on resume: on the current branch, and not compacted away. */
  live: boolean;
  /** Discarded by a later line, in a format that has no parents to show it. */
  undone?: boolean;
  /** A compaction by trimming wrote it. What it says, or stands for, is also earlier in the file, in the same turn. */
  restated?: boolean;
  /** For the boundary of such a compaction, which has no parent: the id of the line at which the conversation stood. */
  follows?: string;
  /** The number of its turn. Headers, summaries and settings are in none. */
  turn: number | null;
}

/** A block with its address. */
export interface Place<Facts = unknown> {
  /** The message that holds it. */
  readonly message: Message<Facts>;
  /** The block's number in its message. */
  readonly at: number;
  /** The same as `message.blocks[at]`. */
  readonly block: Block;
}

/** A prompt and the messages that it caused. */
export interface Turn {
  /** From 0, in file order. */
  readonly number: number;
  /** The prompt, or the first message where there is none. */
  readonly anchor: Message;
  /** In file order. */
  readonly messages: Message[];
}

/** What a session's records say about the session as a whole. */
export interface About {
  /** The id in its header. */
  id?: string;
  /** The id on its lines, where the client goes by the file's name. It tells what a renamed file was called. */
  recordedId?: string;
  /** The folder at the start. */
  cwd?: string;
  /** The git branch at the start. */
  branch?: string;
  /** The folder of the latest record that has one. */
  lastCwd?: string;
  /** The folder to which the client last said that it moved. */
  movedTo?: string;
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
  /** It is the transcript of a subagent. */
  subagent?: boolean;
}

/** The time, in milliseconds, until which an agent had a conversation that was then handed off. */
export interface Tenure {
  readonly agent: Agent;
  readonly until: number;
}

/** Where a session is. */
export interface SessionFile {
  /** Whose format it has. */
  readonly agent: Agent;
  /** Absolute. */
  readonly path: string;
  /** Known from the file's name, or needed because the file holds several sessions. */
  readonly id?: string;
  /** A name that the user gave it, and that the agent keeps outside the file. */
  readonly title?: string;
  /** A name outside the file that the agent made up. */
  readonly autoTitle?: string;
  /** Its place shows that it is a subagent's. */
  readonly subagent?: boolean;
  /** When it had last changed as it was located, in milliseconds, where that is known and `stamp` would cost more. */
  readonly modified?: number;
  /** @internal Gives the lines, where the file is not in its agent's own form: a snapshot. */
  readonly open?: () => Promise<ByteSource>;
}

/** The index of a session: everything about it but the bodies of its lines. */
export interface Session<Facts = unknown, Links = unknown> {
  /** Whose format it has. */
  readonly agent: Agent<Facts, Links>;
  /** Absolute. A database holds many sessions. */
  readonly path: string;
  /** The id by which its client resumes it. */
  readonly id: string;
  /** What its records say about it as a whole. */
  readonly about: About;
  /** @internal Its bytes. */
  readonly source: ByteSource;
  /** `messages[i].index` is `i`. */
  readonly messages: readonly Message<Facts>[];
  /**
   * The current conversation in the order in which it is sent: the live messages, and those that would be live but for
   * a broken link.
   */
  readonly thread: readonly Message<Facts>[];
  /** Those of all branches, in file order. */
  readonly turns: readonly Turn[];
  /** @internal The messages that are not as their own records describe them, because of what other messages show. */
  readonly revised: MessageSet;
  /** Faults in how the lines hang together. `checkSession` gives these and all the others. */
  readonly linkFaults: readonly Fault[];
  /** @internal The agent's own notes on how the messages hang together. */
  readonly links: Links;
  /** @internal What its model's API makes of a cl100k token. */
  readonly rates: Rates;
  /** @internal */
  readonly cache: SessionCache;
}

/** What several stages ask for, kept from the first time. Read it only through the functions that fill it. */
export interface SessionCache {
  tag?: string;
  places?: readonly Place[];
  branch?: readonly Message[];
  steps?: readonly Step[];
  blockStarts?: Int32Array;
  threadStepIndex?: PlaceMap<Step>;
  stepIndex?: PlaceMap<Step>;
  stepsLeaveThread?: boolean;
  faults?: readonly Fault[];
  tenures?: readonly Tenure[];
  lineCounter?: LineCounter;
  lineTokens?: Promise<Int32Array>;
  items?: readonly { readonly place: Place; readonly step?: Step }[];
  /** Bodies are mostly asked for in file order, so one stretch of bytes and one parsed record are enough. */
  window?: { readonly offset: number; readonly length: number; readonly buffer: Uint8Array };
  parsed?: { readonly message: Message; readonly parts: readonly Part[] };
}
