import { go } from "fuzzysort";
import { type Entry, titleOf } from "../listing/entry.ts";
import { RowCache } from "../listing/row_cache.ts";
import { cachedSkim, SKIM_CACHE } from "../listing/skim_row.ts";
import type { StampedFile } from "../listing/stamp_files.ts";
import { listEntries, type ListOptions } from "../ls_sessions.ts";
import type { Query } from "./find_matches.ts";

/** Below this score, the letters of a query are merely scattered over a title. */
const THRESHOLD = 0.25;

/** The entries whose title or project matches a query fuzzily, best first. Equals keep their order. */
export async function similarEntries(
  files: readonly StampedFile[],
  query: Query,
  options: ListOptions,
): Promise<Entry[]> {
  // The cache gives those two in half the time of a whole entry, and they rule most sessions out.
  const skims = query.cached ? new RowCache(SKIM_CACHE) : undefined;
  const named = files.flatMap((stamped) => {
    const { file } = stamped, skim = cachedSkim(skims, stamped);
    return skim
      ? { stamped, title: titleOf(file, skim), project: file.agent.store.project(file.path, skim.about) }
      : [];
  });
  const ruledOut = new Set(named.map(({ stamped }) => stamped));
  for (const { stamped } of similar(named, query.text)) ruledOut.delete(stamped);
  const entries = await listEntries(files.filter((stamped) => !ruledOut.has(stamped)), options);
  return similar([...entries.values()], query.text);
}

function similar<Named extends Pick<Entry, "title" | "project">>(all: readonly Named[], text: string): Named[] {
  const targets = all.map((one, order) => ({ one, order }));
  const results = go(text.trim(), targets, { keys: ["one.title", "one.project"], limit: 0, threshold: THRESHOLD });
  return [...results].sort((a, b) => b.score - a.score || a.obj.order - b.obj.order).map(({ obj }) => obj.one);
}
