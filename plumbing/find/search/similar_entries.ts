import { go } from "fuzzysort";
import type { StampedFile } from "../listing/stamp_files.ts";
import { type Entry, listEntries, type ListOptions } from "../ls_sessions.ts";

/** Below this score, the letters of a query are merely scattered over a title. */
const THRESHOLD = 0.25;

/** The entries whose title or project matches a query fuzzily, best first. Equals keep their order. */
export async function similarEntries(
  files: readonly StampedFile[],
  query: string,
  options: ListOptions,
): Promise<Entry[]> {
  const targets = [...(await listEntries(files, options)).values()].map((entry, order) => ({ entry, order }));
  const results = go(query.trim(), targets, { keys: ["entry.title", "entry.project"], limit: 0, threshold: THRESHOLD });
  return [...results].sort((a, b) => b.score - a.score || a.obj.order - b.obj.order).map(({ obj }) => obj.entry);
}
