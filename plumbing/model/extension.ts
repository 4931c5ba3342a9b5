import type { ByteSource } from "../jsonl/byte_source.ts";
import type { Json } from "../jsonl/json.ts";
import type { Edit } from "./edit.ts";
import type { Linked } from "./format.ts";
import type { Plan } from "./plan.ts";
import type { Message, Session } from "./session.ts";

/** How to run a client for a moment. */
export interface Probe {
  readonly argv: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  /** Lines for its stdin, which then stays open until it has printed a line that passes `until`. */
  readonly input?: readonly string[];
  readonly until?: (line: string) => boolean;
}

/** What keeps an installed extension from working. */
export interface Obstacle {
  readonly cause: string;
  readonly hint: string;
  /** It passes with the user's next step in the client, so the installation is right as it is. */
  readonly pending?: boolean;
}

/** The means by which a client checks its extension. */
export interface Checks {
  /** What the program prints on stdout, whether or not it succeeds. */
  output(probe: Probe): Promise<string>;
  /** Starts the client, and says whether the extension came up in it. */
  loads(probe: Probe): Promise<boolean>;
}

/** pare inside a client: how it gets there, and what it is told there. */
export interface Extension<Facts = unknown, Links = unknown> {
  /** What the user gets, a sentence each. */
  readonly gives: readonly string[];
  /** What to do in a client that cannot load the extension. */
  readonly otherwise: readonly string[];
  /** The extension gives the model a recall tool, which a log then calls in place of the shell. */
  readonly hasRecallTool: boolean;
  /** The file in which the client notes its extensions. */
  settingsFile(): string;
  /** For a client that has no commands to install with: the whole text of that file, which then is pare's alone. */
  loader?(folder: string): string;
  /** The arguments of the client's own commands that install the extension in `folder`, and that remove it. */
  installing?(folder: string): string[][];
  removing?(folder: string): string[][];
  /** The settings without what removing leaves behind: their text `before` installing, if they then mean the same. */
  restored?(text: string, before: string): string;
  /** Asks the client itself, and sends nothing to a model. */
  check(checks: Checks): Promise<Obstacle | undefined>;
  /** For a client that lets an extension replace its history. */
  readonly compactor?: Compactor<Facts, Links>;
  /** For one that lets it add to each request. This links a session as if it had never been compacted. */
  linkUncompacted?(messages: readonly Message<Facts>[]): Linked<Facts, Links>;
  /** For one that only runs a command on its events. */
  readonly hooks?: Hooks<Facts, Links>;
}

/** One line of the conversation that a plan leaves. */
export interface HistoryLine<Facts = unknown> {
  /** As a fork would index it. */
  readonly message: Message<Facts>;
  readonly record: Json;
  /** The source's message, unless pare composed the line. */
  readonly origin?: Message<Facts>;
}

/** What a plan leaves of a session. */
export interface Remains<Facts = unknown, Links = unknown> {
  readonly source: Session<Facts, Links>;
  readonly plan: Plan<Facts>;
  /** The index of the fork that is not written. It has no bodies. */
  readonly fork: Session<Facts, Links>;
  /** A fresh summary, which is to open the history. */
  readonly summary?: string;
  /** The fork's thread, without older summaries if there is a fresh one. */
  readonly lines: readonly HistoryLine<Facts>[];
  /** The prompts, the answers and the changed files as one text, with nothing from a tool. */
  retold(): string;
}

/** A history in the form that its client's extension hands over. */
export interface History {
  readonly history: Json;
  /** Its context tokens, without the summary's. They exceed the fork's if the client cannot leave out all that it does. */
  readonly tokens: number;
  /** Those of what it leaves out because the client sends that afresh. */
  readonly resent?: number;
  /** How many more it may have than is estimated. A budget leaves room for them. */
  readonly margin?: number;
}

/** Turns what a plan leaves into a client's history. `held` is what the extension says that the client has in memory. */
export interface Compactor<Facts = unknown, Links = unknown> {
  /** Lets a compaction pass over the lines that earlier ones have made history. */
  readonly recent?: {
    /** The offset from which the lines, with the file's first, are likely to hold all that is live. */
    start(source: ByteSource): number;
    /** Whether they did. They do not if the user has gone back to before that compaction. */
    suffices(session: Session<Facts, Links>, held: Json): boolean;
  };
  /** Whether the client may have yet to write the end of what it holds. */
  lags?(session: Session<Facts, Links>, held: Json): boolean;
  /** The number of lines that the client still stands by, if the user has gone back and the file does not show it. */
  rewoundTo?(session: Session<Facts, Links>, held: Json): number | undefined;
  /** For a message that the client holds and has not written: the id of the latest before it that is in the file. */
  lastWritten?(session: Session<Facts, Links>, held: Json, id: string): string | undefined;
  /** The edits of a trim, as this client needs them. */
  adjust?(session: Session<Facts, Links>, edits: readonly Edit[], held: Json): Edit[];
  /** Throws if the file is not the conversation that the client holds. */
  history(remains: Remains<Facts, Links>, held: Json): History;
  /** For a client whose extension cannot take a compaction back by itself. */
  readonly undo?: {
    /** The number of lines that stand before the last compaction, if there is one. */
    linesBefore(session: Session<Facts, Links>): number | undefined;
    /** The history of those lines, and then all that `session` has gained since. */
    history(earlier: Remains<Facts, Links>, session: Session<Facts, Links>, held: Json): History;
  };
}

/** What a client's event asks of pare, for the session at `path`. */
export interface HookRequest {
  /** The user asks for a fork, the client has compacted by itself, or it has opened an earlier session. */
  readonly kind: "fork" | "compacted" | "resumed";
  readonly path: string;
}

export interface HookReply {
  /** For the user. */
  readonly notice?: string;
  /** For the model, in a role that it trusts. */
  readonly context?: string;
  /** The id of the fork that the user is to go on in. */
  readonly forkId?: string;
}

export interface Hooks<Facts = unknown, Links = unknown> {
  request(event: Json): HookRequest | undefined;
  /** What the hook prints. */
  reply(request: HookRequest, reply: HookReply): Json;
  /** The model's window in tokens, if the session states it. */
  window(session: Session<Facts, Links>): number | undefined;
}
