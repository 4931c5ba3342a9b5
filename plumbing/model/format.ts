import type { Json } from "../jsonl/json.ts";
import type { Members } from "../jsonl/walk_json.ts";
import type { Part } from "./block.ts";
import type { Demands } from "./demands.ts";
import type { Edit } from "./edit.ts";
import type { Fault } from "./fault.ts";
import type { Listing } from "./listing.ts";
import type { Meter } from "./meter.ts";
import type { Addition, Fork, NewSession, Plan } from "./plan.ts";
import type { About, Description, Message, Session } from "./session.ts";

/** What other messages show about a message, against what its own record says. */
export type Revision<Facts> = Partial<
  Pick<Message<Facts>, "blocks" | "role" | "fixed" | "facts" | "response" | "undone" | "restated" | "follows">
>;

/** What `link` learns about a session's messages. */
export interface Linked<Facts, Links> {
  /** The current conversation, in the order in which it is sent. */
  readonly thread: readonly Message<Facts>[];
  /** Those of the thread that damage keeps from being sent. */
  readonly stranded?: readonly Message<Facts>[];
  /** By index: the index of the message that starts its turn, or null if it is in none. */
  readonly anchors: readonly (number | null)[];
  /** By index. */
  readonly revisions?: ReadonlyMap<number, Revision<Facts>>;
  /** The latest usage counters are those of another branch. */
  readonly usageIsForeign?: boolean;
  readonly faults: readonly Fault[];
  /** Becomes `session.links`. */
  readonly links: Links;
}

/** Lets one read of a huge session forget compacted history. */
export interface Forgetter<Facts> {
  /** If `message` is a compaction, those of the earlier messages that a flat fork may still need. */
  stillNeeded(message: Message<Facts>, earlier: readonly Message<Facts>[]): Message<Facts>[] | undefined;
  /** Whether later messages went back to what was given up. The session is then read again, whole. */
  needsForgotten?(remembered: readonly Message<Facts>[]): boolean;
}

/**
 * The members by which the check of a fork knows a patched line without parsing it. `describe` and `parts` never read a
 * `patched` one, and take only `parentId` from the `parent`. The `learnt` ones are the others from which `learn` takes the
 * model and the usage.
 */
export type Envelope = Members<"parent" | "patched" | "learnt">;

/** Gives the new JSON for the parent or a `patched` member, from its name and its old JSON. */
export type EnvelopePatch = (member: string, value: string) => string;

/** What tells composed records from all others. */
export interface Stamp {
  /** 30 hex digits, from which their ids are made. */
  readonly seed: string;
  /** RFC 3339. */
  readonly time: string;
  /** The model that answers and calls are ascribed to. */
  readonly model?: string;
  /** The shell tool that the session last called, for a client that has had several. */
  readonly shell?: string;
  /** A step that only recalls is to call pare's own tool, in place of the shell. */
  readonly recallTool?: boolean;
}

/** One line of a fork: a source line whose blocks are unchanged, or a record that is new or made `from` a source line. */
export type ForkLine<Facts = unknown> =
  & ({ readonly kept: Message<Facts> } | { readonly record: Json; readonly from?: Message<Facts> })
  & {
    /** Changes values of the format's `envelope`. A kept line keeps its bytes apart from the two patches. */
    readonly patchEnvelope?: EnvelopePatch;
    /** Changes the JSON text in any other way, so the line must be parsed again to be checked. */
    readonly patch?: (line: string) => string;
  };

/** Writes one fork. `ForkBuilder` walks the plan, and calls these in the fork's order. */
export interface ForkWriter<Facts = unknown> {
  opening?(): Iterable<ForkLine<Facts>>;
  /** A message that stays, with its edits and mends applied and its usage counters reset. */
  survivor(message: Message<Facts>): Iterable<ForkLine<Facts>>;
  dropped?(message: Message<Facts>): void;
  /** Links composed records into the conversation, before or after `host`. */
  added(records: readonly Json[], host: Message<Facts>, side: "before" | "after"): Iterable<ForkLine<Facts>>;
  closing?(): Iterable<ForkLine<Facts>>;
}

/** What an agent's records mean, what a resume sends of them, and how to edit and compose them. */
export interface Format<Facts = unknown, Links = unknown> {
  // Reading. `describe`, `parts`, `learn` and `link` never throw, whatever a record holds

  /** Whether this record, one of a file's first, shows that the file is the agent's. */
  recognises(record: Json): boolean;
  /** What a record is, without looking at any other. */
  describe(record: Json): Description<Facts>;
  /** The record's blocks, in order. */
  parts(record: Json): readonly Part[];
  /** Puts into a record what it only names, such as an image whose bytes another line holds. */
  resolve?(session: Session<Facts, Links>, record: Json): Json;
  /** What a result or a report says, without what the client wraps it in. A log takes its excerpts from this. */
  unwrap?(text: string): string;
  /** For a client that does not flag a failed edit: whether this result of one shows that it was applied. */
  showsApplied?(text: string): boolean;
  /** For `read --sent`: a message's parts as the model gets them, where the client sends other words than they hold. */
  asSent?(session: Session<Facts, Links>, message: Message<Facts>, parts: readonly Part[]): readonly Part[];
  /** Adds what the record says about the session. It is given records in file order, but a listing skips the middle. */
  learn(record: Json, about: About): void;
  /** Works out what a resume sends. It changes nothing that it is given. */
  link(messages: readonly Message<Facts>[], about: Readonly<About>): Linked<Facts, Links>;
  /** What lets a listing or a search parse few lines. */
  readonly listing?: Listing;
  /** For an agent that records what its requests used. */
  readonly meter?: Meter;

  // What the client and its API demand

  /** What its client and its API demand of calls and results. Without this, only that they pair. */
  demands?(session: Session<Facts, Links>): Demands;
  /** The client leaves calls unanswered in normal use, and answers them itself on resume. */
  readonly answersCalls?: boolean;
  /** For an API that wants the user to speak first: whether a message counts as anyone's speech. */
  speaks?(message: Message<Facts>): boolean;
  /** On resume the client may cut a result of more bytes than this, so a log must not be longer. */
  readonly longestResult?: number;
  /** A lower limit for a result beside this message of the thread, if one holds there. */
  longestResultAt?(session: Session<Facts, Links>, message: Message<Facts>): number | undefined;

  // Writing a fork, or a session for a hand-off

  /** The messages of a fork that has only what is live, in order: the thread, and the records that it needs. */
  flatten(session: Session<Facts, Links>): Message<Facts>[];
  /** Drops and mends that the plan still lacks: for second copies of removed text, and what would mislead the client. */
  repairs?(session: Session<Facts, Links>, plan: Plan<Facts>): Edit[];
  /** For a format with parent links: the relinks that a plan still lacks. A flat fork needs none: it is one chain. */
  relinks?(session: Session<Facts, Links>, plan: Plan<Facts>): Edit[];
  /** The records of a prompt, an answer, a note or a shell step, made from nothing and linked to nothing. */
  compose(addition: Addition, stamp: Stamp): Json[];
  /** Writes the fork that a finished plan gives. */
  writer(session: Session<Facts, Links>, plan: Plan<Facts>, fork: Fork): ForkWriter<Facts>;
  /** The members that its writer's `patchEnvelope` changes. */
  readonly envelope?: Envelope;
  /** A whole session around composed records: its header, their links and its title. Absent if none would resume. */
  assemble?(records: readonly Json[], session: NewSession): Json[];

  // For `redact`

  /** The record without its bound thinking, linked as before. It is written over its line, so it must not grow. */
  withoutThinking?(record: Json): Json;
  /** Where lines name a text by its hash: by the old hash, the new one of each text that masking changes. */
  changedHashes?(before: Session<Facts, Links>, masked: Session<Facts, Links>): Map<string, string>;

  // For speed and memory alone. No result depends on these

  /** Lets one read of a huge session forget compacted history. */
  forgetter?(): Forgetter<Facts>;
}

/** The message that opens a conversation, if it is the assistant's and the API would refuse that. */
export function assistantOpener({ speaks }: Format, thread: readonly Message[]): Message | undefined {
  const first = speaks && thread.find(speaks);
  return first?.role === "assistant" ? first : undefined;
}
