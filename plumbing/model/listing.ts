import type { Agent } from "./agent.ts";
import type { Session } from "./session.ts";
import { isContextTag, withoutWrappers } from "./without_wrappers.ts";

/** What listing and searching need to know of a format, as they parse few of a session's lines. */
export interface Listing {
  /**
   * The types of record that may stand anywhere, and of which the latest counts: a title, a change of folder. Apart from
   * these, `learn` is given only the lines from each end to the nearest prompt. `traffic` must match none of them.
   */
  readonly labels?: readonly string[];
  /** What the user typed, without the client's own wrapping. Reminders are gone already. */
  request?(prompt: string): string;

  // For speed alone. Each is tried on a line's first 1,000 bytes, read as Latin-1, so that the line need not be parsed.
  // It may miss any line of its sort, and must match no other.

  /** The lines that hold neither a prompt nor a label. A listing skips them. */
  readonly traffic?: RegExp;
  /** The lines that hold no prompt, answer or title. A search skips them. */
  readonly silent?: RegExp;
  /** The branch on a whole line that has nothing else for a search, which needs only the first such line of each. */
  branchAlone?(line: string): string | undefined;
}

/** What was asked in a prompt, as titles, `read` and `search` have it. One that is all wrapping stays whole. */
export function requestIn({ format }: Pick<Agent, "format">, prompt: string): string {
  const typed = withoutWrappers(prompt, isContextTag), request = format.listing?.request?.(typed) ?? typed;
  return request.trim() ? request : prompt;
}

/** The folder in which a session last worked. It is listed under that one, and resumed there. */
export function folderOf({ agent, path, about }: Pick<Session, "agent" | "path" | "about">): string | undefined {
  return agent.store.workFolder?.(path, about) ?? about.lastCwd ?? about.cwd;
}
