import type { Agent } from "./agent.ts";
import type { Session } from "./session.ts";

/** What listing and searching need to know of a format, as they parse few of a session's lines. */
export interface Listing {
  /**
   * The types of record that may stand anywhere, and of which the latest counts: a title, a change of folder. Apart from
   * these, `learn` is given only the lines from each end to the nearest prompt. `Format.traffic` must match none of them.
   */
  readonly labels?: readonly string[];
  /** What the user typed, without what a front end wrapped around it. */
  request?(prompt: string): string;
  /**
   * For speed alone. Matches the first 1,000 bytes, read as Latin-1, of lines that hold no prompt, answer or title. It
   * may miss any such line, and must match no other.
   */
  readonly silent?: RegExp;
}

/** What was asked in a prompt. One that is all wrapping stays whole. */
export function requestIn({ format }: Pick<Agent, "format">, prompt: string): string {
  const request = format.listing?.request?.(prompt);
  return request?.trim() ? request : prompt;
}

/** The folder in which a session last worked. It is listed under that one, and resumed there. */
export function folderOf({ agent, path, about }: Pick<Session, "agent" | "path" | "about">): string | undefined {
  return agent.store.workFolder?.(path, about) ?? about.lastCwd ?? about.cwd;
}
