import type { Json } from "../jsonl/json.ts";

/** The tokens of one request or of many, by how they are billed. */
export interface Usage {
  /** Sent, and neither read from the cache nor written to it. */
  input: number;
  cacheRead: number;
  cacheWrite: number;
  /** The part of `cacheWrite` that is kept for an hour, which costs more. */
  hourWrite: number;
  /** With thinking. */
  output: number;
}

/** One request to a model, as a session records it. */
export interface Request extends Usage {
  /**
   * `conversation` sends the session's own context, and so does `warming`, only to keep it in the cache. `other` is
   * whatever else the client asks for, such as a summary.
   */
  readonly kind: "conversation" | "warming" | "subagent" | "other";
  /** The same on each line of one response, and in each copy of the session. */
  readonly id: string;
  /** In milliseconds. */
  readonly time: number;
  readonly model?: string;
  /** It is the first of its turn. */
  readonly prompted?: boolean;
  /** What it cost, if the session says so. */
  readonly dollars?: number;
}

/** What a record says about a session's cost. */
export interface Reading {
  readonly request?: Request;
  /** The history was compacted here. */
  readonly compacted?: boolean;
  /** The client's own sums for the session so far. */
  readonly bills?: readonly Bill[];
}

/** What a client says that some use of a model cost. */
export interface Bill extends Usage {
  readonly model: string;
  readonly dollars: number;
}

/** Reads what an agent's sessions record of their requests. */
export interface Meter {
  /** Each line that the reader needs has one of these. The longer the shortest is, the quicker they are found. */
  readonly marks: readonly string[];
  /** pare's extension for the agent compacts when these readings say that it pays. */
  readonly guidesCompaction?: boolean;
  /** A reader for one session, to be given its records in order. It never throws. */
  reader(): (record: Json) => Reading | undefined;
  /** If a subagent's session starts with this record, the id of the session that it worked for. */
  parentOf?(first: Json): string | undefined;
}

/** How large the request's context was. */
export function sentTokens({ input, cacheRead, cacheWrite }: Usage): number {
  return input + cacheRead + cacheWrite;
}

export function sendsContext({ kind }: Request): boolean {
  return kind === "conversation" || kind === "warming";
}
