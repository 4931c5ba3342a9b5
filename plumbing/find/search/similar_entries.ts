import { go } from "fuzzysort";
import type { Names } from "./find_matches.ts";

/** Below this score, the letters of a query are merely scattered over a title. */
const THRESHOLD = 0.25;

/** The entries whose title or project matches a query fuzzily, best first. Equals keep their order. */
export function similarEntries<Named extends Names>(entries: readonly Named[], query: string): Named[] {
  const targets = entries.map((entry, order) => ({ entry, order }));
  return [...go(query.trim(), targets, { keys: ["entry.title", "entry.project"], limit: 0, threshold: THRESHOLD })]
    .sort((a, b) => b.score - a.score || a.obj.order - b.obj.order).map(({ obj }) => obj.entry);
}
