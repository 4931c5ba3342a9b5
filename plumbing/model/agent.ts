import type { ByteSource } from "../jsonl/byte_source.ts";
import type { Json } from "../jsonl/json.ts";
import type { Edit } from "./edit.ts";
import type { Fault } from "./fault.ts";
import type { Plan } from "./plan.ts";
import type { About, BlockTraits, Line, Message, Session, SessionFile } from "./session.ts";

/** A block as it lies in its record. An agent may add fields, to find it again when editing. */
export interface Part extends BlockTraits {
  /** What the model reads. For a call, its input. */
  readonly text: string;
  /** Context tokens that are not text, such as encrypted reasoning. Images are priced for the agent. */
  readonly opaqueTokens?: number;
  /** Where in `text` the substance starts, after a preamble. A shortened block keeps what follows this. */
  readonly lead?: number;
  /** Shown to people, and never sent. */
  readonly unsent?: boolean;
  /** A slash command, which is a prompt if it starts work. Only `link` can tell, so a listing takes it as a last resort. */
  readonly command?: boolean;
  readonly image?: { readonly mediaType: string; readonly base64: string };
}

/** How a session's lines hang together. */
export interface Links<Facts> {
  readonly thread: readonly Message<Facts>[];
  readonly faults: readonly Fault[];
}

/** The identity of the session that is being written. */
export interface Fork {
  readonly id: string;
  /** RFC 3339. */
  readonly time: string;
  readonly title: string;
  /** The result replaces its source, and so keeps that one's id and header. */
  readonly inPlace: boolean;
}

/** One line of a fork. */
export type ForkLine<Facts = unknown> =
  /** A source line whose blocks are unchanged. It is not parsed again, and keeps its bytes apart from `patch`. */
  | {
    readonly kept: Message<Facts>;
    readonly patch?: (line: string) => string;
    /** What `patch` changes of the line's description. */
    readonly becomes?: Partial<Line<Facts>>;
  }
  /** A new line, or a changed one with its source. `patch` is applied to its JSON. */
  | { readonly record: Json; readonly from?: Message<Facts>; readonly patch?: (line: string) => string };

/** A file that the agent keeps beside a session, and a fork needs its own copy of. */
export interface SideFile {
  readonly from: string;
  readonly to: string;
}

/** A program to start. */
export interface Launch {
  readonly argv: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
}

export type Found = Omit<SessionFile, "agent">;

/** The settings that say where sessions are. */
export interface FolderSettings {
  readonly claude?: { readonly configDirs?: readonly string[] };
  /** One folder of project folders, in place of all others. Only an agent that keeps such a folder looks there. */
  readonly projectsDir?: string;
}

/** Finds an agent's sessions and starts the agent. */
export interface Finder {
  /** The folders under which the agent keeps sessions, whether or not they exist. */
  folders(settings: FolderSettings): string[];
  /** Every session in those folders, from names alone wherever possible. Subagents' only if asked. */
  locate(settings: FolderSettings, subagents: boolean): Found[] | Promise<Found[]>;
  /** The session at `path`, with the id and title that are kept outside its content. */
  identify(path: string): Pick<SessionFile, "id" | "title" | "subagent">;
  /** When a session last changed, in milliseconds, and its size, if its file holds others too. */
  stamp?(file: SessionFile): { readonly modified: number; readonly size: number } | undefined;
  /** The agent's own name for the session's project. */
  project(path: string, about: About): string;
  /** The id or path of the session inside which this process runs. */
  enclosing(): string | undefined;
  /** How to resume a session, or null if the agent cannot. */
  resume(path: string, id: string): Launch | null;
}

/** Reads an agent's format. */
export interface Reader<Facts> {
  /** Whether a file that starts with these bytes is the agent's. For formats that are not lines of JSON. */
  recognisesBytes?(head: Uint8Array): boolean;
  /** Whether this record, one of a file's first, shows that the file is the agent's. */
  recognises(record: Json): boolean;
  /**
   * Matches the first 1,000 bytes, read as Latin-1, of lines that hold neither a prompt nor a title, so that a listing
   * need not parse them. It may miss any such line, and must match no other.
   */
  readonly traffic?: RegExp;
  /** The session as lines of JSON, where that is not simply its file. With `ends`, the middle may be left out. */
  open?(file: SessionFile, ends?: boolean): Promise<ByteSource>;
  /** Never throws, whatever the record holds. The same goes for `parts`, `learn` and `link`. */
  describe(record: Json): Line<Facts>;
  /** The record's blocks, in order. */
  parts(record: Json): readonly Part[];
  /** Adds what the record says about the session. It is given records in file order, but a listing skips the middle. */
  learn(record: Json, about: About): void;
  /**
   * Works out what a resume sends. Sets each message's `live`, and its `turn` to the index of the turn's anchor, and
   * replaces `blocks` where another line changes their kind or cost.
   */
  link(messages: readonly Message<Facts>[], about: About): Links<Facts>;
  /** The client leaves calls unanswered in normal use, and answers them itself on resume. */
  readonly answersCalls?: boolean;
  /** If `message` is a compaction, those of the earlier messages that a flat fork may still need. */
  stillNeeded?(message: Message<Facts>, earlier: readonly Message<Facts>[]): Message<Facts>[] | undefined;
  /** Whether later lines went back to what `stillNeeded` gave up. The session is then read again, whole. */
  needsForgotten?(remembered: readonly Message<Facts>[]): boolean;
}

/** Writes an agent's format. */
export interface Writer<Facts> {
  /** The messages of a fork that has only what is live, in order: the thread, and the records that it needs. */
  flatten(session: Session<Facts>): Message<Facts>[];
  /** Drops and mends that the plan still lacks: for second copies of removed text, and what would mislead the client. */
  repairs(session: Session<Facts>, plan: Plan<Facts>): Edit[];
  /** Relinks that the plan still lacks. A flat fork needs none: it is one chain. */
  relinks(session: Session<Facts>, plan: Plan<Facts>): Edit[];
  /** The lines of the fork, with the usage counters reset. Walk `plan.sequence`. */
  write(session: Session<Facts>, plan: Plan<Facts>, fork: Fork): Iterable<ForkLine<Facts>>;
  /** Where the agent will look for the fork. */
  forkPath(session: Session<Facts>, fork: Fork): string;
  /** The fork is a side-car under a fixed name, which the next edit replaces. */
  readonly sideCar?: boolean;
  sideFiles?(session: Session<Facts>, plan: Plan<Facts>, fork: Fork): SideFile[];
  /** What a person should know about any fork. It is a warning if the agent cannot resume forks. */
  readonly forkNote?: string;
  /** Why the session cannot be edited in place at this moment, if it cannot. */
  refusesInPlace(session: Pick<Session, "path" | "id">): string | undefined;
}

/** Everything that pare knows about one coding agent. */
export interface Agent<Facts = unknown> extends Finder, Reader<Facts>, Writer<Facts> {
  /** As `--tool` takes it. */
  readonly name: string;
  /** As people write it. */
  readonly label: string;
  /** One character that stands for it in lists. */
  readonly mark: string;
}
