import { Lineages } from "../lineages.ts";
import { shareWork } from "../listing/share_work.ts";
import { type Entry, isWanted, listEntries, type ListOptions, stampedFiles } from "../ls_sessions.ts";
import { type Match, matchFinder } from "./find_matches.ts";
import { wordsOf } from "./fold_case.ts";
import { oneForEachLineage } from "./one_for_each_lineage.ts";

export interface SearchOptions extends ListOptions {
  /** Also search thinking, tool calls and their results, which count least. */
  readonly content?: boolean;
  /** Leave out a session if the one that has superseded it is found too. */
  readonly hideSuperseded?: boolean;
}

export interface SearchEntry extends Entry {
  /** The best 20, in file order: messages that hold every word or, if none does, some of them. */
  readonly matches: readonly Match[];
}

/**
 * The sessions that hold every word of `query`, in any letter case, in their title, branch names, prompts and answers.
 * First come those with every word in the title, then those that discuss the words most, then the latest. If there are
 * none, it gives those with a similar title or project. A blank query matches all.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const folder = Deno.makeTempDirSync(), settings = { claude: { configDirs: [folder] } };
 * Deno.mkdirSync(`${folder}/projects/shop`, { recursive: true });
 * Deno.copyFileSync("testdata/sample.jsonl", `${folder}/projects/shop/5b1f0c3e-7a42-4d19-9c6e-2f8d41a7b9e0.jsonl`);
 * const [best] = await searchSessions("invoices ledger", { settings });
 * assert.equal(best.matches[0].index, 0);
 * ```
 */
export async function searchSessions(query: string, given: SearchOptions = {}): Promise<SearchEntry[]> {
  const { limit, content = false } = given, cache = given.cache ?? new Map();
  const options = { ...given, limit: undefined, hideSuperseded: false, cache };
  const shown = (found: SearchEntry[]): SearchEntry[] =>
    (given.hideSuperseded ? oneForEachLineage(found) : found).slice(0, limit);
  let files = await stampedFiles(options);
  if (!wordsOf(query).length) return [...(await listEntries(files, given)).values()].map(withoutMatches);
  const lineages = new Lineages(files);
  // An entry can cost much less than a search, so it is read first where it may rule its session out.
  if (options.within ?? options.project) files = [...(await listEntries(files, options)).keys()];
  const worker = new URL("./match_worker.ts", import.meta.url);
  const results = await shareWork(files, { taskFor: matchFinder, argument: { text: query, content }, worker }, options);
  const findings = [...results.values()].flatMap(({ finding }) =>
    finding && isWanted(finding.entry, options) ? finding : []
  );
  if (findings.length) {
    findings.sort((a, b) => a.tier - b.tier || b.score - a.score);
    for (const { entry } of findings) lineages.learn(entry);
    return shown(findings.map(({ entry, matches }) => lineages.marked({ ...entry, matches })));
  }
  const { similarEntries } = await import("./similar_entries.ts");
  const glanced = [...results].flatMap(([stamped, { names }]) => names ? { ...names, stamped } : []);
  const similar = new Set(similarEntries(glanced, query).map(({ stamped }) => stamped));
  const candidates = [...results.keys()].filter((stamped) => similar.has(stamped) || !results.get(stamped)!.names);
  const entries = await listEntries(candidates, options);
  return shown(similarEntries([...entries.values()], query).map((entry) => withoutMatches(lineages.marked(entry))));
}

/**
 * `searchSessions` with `content`. A blank query matches none.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.deepEqual(await searchContent(" "), []);
 * ```
 */
export async function searchContent(query: string, options: ListOptions = {}): Promise<SearchEntry[]> {
  return wordsOf(query).length ? await searchSessions(query, { ...options, content: true }) : [];
}

function withoutMatches(entry: Entry): SearchEntry {
  return { ...entry, matches: [] };
}
