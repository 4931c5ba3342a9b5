import type { Session } from "./session.ts";

/** A program to start. */
export interface Launch {
  readonly argv: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
}

/** The agent's program: how to start it, and what it is doing now. */
export interface Client {
  /** The id or path of the session inside which this process runs. */
  enclosing(): string | undefined;
  /** How to resume a session, or null if the agent cannot. */
  resume(path: string, id: string): Launch | null;
  /** Why the session cannot be edited in place at this moment, if it cannot. */
  refusesInPlace(session: Pick<Session, "path" | "id">): string | undefined;
  /** What a person should know about any fork. It is a warning if the agent cannot resume forks. */
  readonly forkNote?: string;
}
