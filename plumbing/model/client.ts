import type { Session } from "./session.ts";

/** A program to start. */
export interface Launch {
  readonly argv: readonly string[];
  /** Null takes a variable out of the environment. */
  readonly env?: Readonly<Record<string, string | null>>;
}

/** The agent's program: how to start it, and what it is doing now. */
export interface Client {
  // Going on in a session

  /** How to resume a session, or null if the agent cannot. */
  resume(path: string, id: string): Launch | null;
  /** What to type in a running client to go on in this session, and then any other way, in words. */
  switchTo?(path: string, id: string): readonly string[];
  /** What a person should know about any fork. It is a warning if the agent cannot resume forks. */
  readonly forkNote?: string;
  /** The files of a project that are meant for this agent, and that it reads by itself. */
  readonly instructionFiles: readonly string[];

  // Sessions that are open

  /** The client's own sign that it has the session open, as a clause: "it is open in Codex". */
  signOfUse?(session: Pick<Session, "path" | "id"> & { readonly cwd?: string }): string | undefined;
  /** Why a session's file cannot be edited in place at this moment, if it cannot. A database never can. */
  refusesInPlace?(session: Pick<Session, "path" | "id">): string | undefined;

  // pare inside the client

  /** The id or path of the session inside which this process runs. */
  enclosing(): string | undefined;
  /** Whether this process runs inside the client, for one that does not always say in which session. */
  encloses?(): boolean;
}
