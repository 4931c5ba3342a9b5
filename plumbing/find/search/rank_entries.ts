import { go } from "fuzzysort";
import type { Entry } from "../listing/entry.ts";
import { foldCase, wordsOf } from "./fold_case.ts";

/** Below this score, the letters of a query are merely scattered over a title. */
const FUZZY_THRESHOLD = 0.25;

// A search as you type asks about the same entries again and again.
const folded = new WeakMap<Entry, { readonly title: string; readonly all: string }>();

/**
 * The entries that match a query, best first: those with every word in the title, those with every word in the title or
 * the first or last prompt, then fuzzy matches on title and project. Equals keep their order. A blank query matches all.
 */
export function rankEntries(entries: readonly Entry[], query: string): Entry[] {
  const words = wordsOf(query), inTitle: Entry[] = [], inPrompts: Entry[] = [], others: Entry[] = [];
  const holdsAll = (text: string): boolean => words.every((word) => text.includes(word));
  for (const entry of entries) {
    const { title, all } = foldedText(entry);
    (holdsAll(title) ? inTitle : holdsAll(all) ? inPrompts : others).push(entry);
  }
  return [...inTitle, ...inPrompts, ...fuzzyMatches(others, query)];
}

function foldedText(entry: Entry): { title: string; all: string } {
  let text = folded.get(entry);
  if (!text) {
    const { title, first_prompt: first, last_prompt: last } = entry;
    const all = foldCase(`${title}\n${first ?? ""}\n${last === first ? "" : last}`);
    folded.set(entry, text = { title: foldCase(title), all });
  }
  return text;
}

function fuzzyMatches(entries: readonly Entry[], query: string): Entry[] {
  const targets = entries.map((entry, order) => ({ entry, order }));
  const keys = ["entry.title", "entry.project"];
  return [...go(query.trim(), targets, { keys, limit: 0, threshold: FUZZY_THRESHOLD })]
    .sort((a, b) => b.score - a.score || a.obj.order - b.obj.order).map(({ obj }) => obj.entry);
}
