import type { Entry } from "../listing/entry.ts";
import { shareWork } from "../listing/share_work.ts";
import type { StampedFile } from "../listing/stamp_files.ts";
import { listEntries, type ListOptions, stampedFiles } from "../ls_sessions.ts";
import { type Match, matchFinder } from "./find_matches.ts";
import { wordsOf } from "./fold_case.ts";

export interface ContentEntry extends Entry {
  /** In file order, and at most 20. */
  readonly matches: readonly Match[];
}

/**
 * The sessions with a message that holds every word of `query`, in any letter case. First come those with the most
 * messages in which the words stand together, then those with the most matches, then the latest.
 */
export async function searchContent(query: string, given: ListOptions = {}): Promise<ContentEntry[]> {
  if (!wordsOf(query).length) return [];
  const options = { ...given, limit: undefined, cache: given.cache ?? new Map() };
  let files = await stampedFiles(options);
  // An entry costs less than a search, but is worth reading first only if it may rule its session out.
  if (options.within ?? options.project ?? options.where) files = [...(await listEntries(files, options)).keys()];
  const task = matchFinder(query), worker = new URL("./match_worker.ts", import.meta.url);
  const results = await shareWork(files, { task, worker, argument: query, onProgress: options.onProgress });
  const matched = new Map<StampedFile, Match[]>();
  for (const [at, stamped] of files.entries()) {
    const matches = results[at] ??
      await task(stamped).catch((error) => void options.onUnreadable?.(stamped.file.path, error));
    if (matches?.length) matched.set(stamped, matches);
  }
  return [...await listEntries([...matched.keys()], options)]
    .map(([stamped, entry]) => ({ ...entry, matches: matched.get(stamped)! }))
    .sort((a, b) => exactCount(b) - exactCount(a) || b.matches.length - a.matches.length)
    .slice(0, given.limit);
}

function exactCount({ matches }: ContentEntry): number {
  return matches.filter(({ exact }) => exact).length;
}
