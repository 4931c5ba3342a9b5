import { type Entry, type ListOptions, lsSessions } from "../ls_sessions.ts";
import { rankEntries } from "./rank_entries.ts";

/** The sessions whose title, first prompt or last prompt matches `query`, best first. See `rankEntries`. */
export async function searchSessions(query: string, options: ListOptions = {}): Promise<Entry[]> {
  return rankEntries(await lsSessions({ ...options, limit: undefined }), query).slice(0, options.limit);
}
