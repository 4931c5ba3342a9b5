import type { FolderSettings } from "../../model/store.ts";
import { Lineages, oneForEachLineage } from "../lineages.ts";
import { isSameEntry } from "../listing/entry.ts";
import { FILES_WORTH_A_CACHE, RowCache } from "../listing/row_cache.ts";
import { shareWork } from "../listing/share_work.ts";
import { SKIM_CACHE } from "../listing/skim_row.ts";
import type { StampedFile } from "../listing/stamp_files.ts";
import { type Entry, isWanted, listEntries, type ListOptions, stampedFiles } from "../ls_sessions.ts";
import type { Finding, Match } from "./evidence.ts";
import { findMatches, type Outcome, type Query, SPEECH_CACHE } from "./find_matches.ts";
import { keyTermsOf } from "./query.ts";

/** Of the sessions that lack some words, this many are given at most, and none that scores less than half of the best. */
const MOST_PARTIAL = 20;
/** What a word's further mentions, and its place in the best match, add to its being there at all. */
const [REPEATED, IN_BEST_MATCH] = [0.25, 0.5];

/** What to search, and how. */
export interface SearchOptions extends ListOptions {
  /** Also search thinking, tool calls and their results, which count least. */
  readonly content?: boolean;
  /** Leave out a session if the one that has superseded it is found too. */
  readonly hideSuperseded?: boolean;
  /** Finds those of these sessions that match by what lies outside their own files. */
  readonly searchBeyond?: (
    files: readonly StampedFile[],
    query: Query,
    settings?: FolderSettings,
  ) => Promise<Finding[]>;
}

/** A session that a search has found. */
export interface SearchEntry extends Entry {
  /** The best 20, in file order: messages that hold every word or, if none does, some of them. */
  readonly matches: readonly Match[];
  /** The words of the query that it lacks. Only where no session has them all, as words, is one given that lacks any. */
  readonly missing_words: readonly string[];
}

/**
 * The sessions that hold every word of `query`, in any letter case, in their title, branch names, prompts and answers.
 * Words in double quotes must stand together, and filler such as "what did we" does not count. First come those with
 * every word in the title, then those that discuss the words most, then the latest. If there are none, it gives those
 * with a similar title or project, and then those that have the rarer words. A blank query matches all.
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
  const { limit, content = false } = given, terms = keyTermsOf(query);
  const options = { ...given, limit: undefined, hideSuperseded: false };
  let files = await stampedFiles(options);
  if (!terms.length) return [...(await listEntries(files, given)).values()].map((entry) => toResult({ entry }));
  const lineages = new Lineages(files);
  // An entry can cost much less than a search, so it is read first where it may rule its session out.
  if (options.within ?? options.project) files = [...(await listEntries(files, options)).keys()];
  const asked = { text: query, content, cached: files.length >= FILES_WORTH_A_CACHE };
  const whole = await findIn(files, asked, options);
  const beyond = await given.searchBeyond?.(whole.searched, asked, given.settings) ?? [];
  const isNew = ({ entry }: Finding): boolean => !whole.findings.some((finding) => isSameEntry(finding.entry, entry));
  const findings = whole.findings.concat(
    beyond.filter((finding) => isNew(finding) && isWanted(finding.entry, options)),
  );
  let found = findings.sort(bestFirst).map(toResult);
  if (!found.length) found = await nearMisses(whole.searched, asked, options);
  else if (terms.length > 1 && findings.every(({ isFaint }) => isFaint)) {
    found = distinct([...await partialMatches(whole.searched, asked, options), ...found]);
  }
  for (const entry of found) lineages.learn(entry);
  found = found.map((entry) => lineages.marked(entry));
  return (given.hideSuperseded ? oneForEachLineage(found) : found).slice(0, limit);
}

function bestFirst(a: Finding, b: Finding): number {
  return a.tier - b.tier || Number(a.isFaint) - Number(b.isFaint) || b.score - a.score;
}

/** `searched` leaves out the files that could not be read. */
async function findIn(
  files: readonly StampedFile[],
  query: Query,
  options: ListOptions,
): Promise<{ findings: Finding[]; searched: StampedFile[] }> {
  const worker = new URL("./match_worker.ts", import.meta.url);
  const outcomes = await shareWork(files, { task: findMatches, argument: query, worker }, options);
  addRows(SPEECH_CACHE, outcomes, "speechRow");
  addRows(SKIM_CACHE, outcomes, "skimRow");
  const findings = [...outcomes.values()].flatMap(({ finding }) =>
    finding && isWanted(finding.entry, options) ? finding : []
  );
  return { findings, searched: [...outcomes.keys()] };
}

function addRows(name: string, outcomes: ReadonlyMap<StampedFile, Outcome>, kind: "speechRow" | "skimRow"): void {
  let cache: RowCache | undefined;
  for (const [stamped, { [kind]: row }] of outcomes) if (row) (cache ??= new RowCache(name)).set(stamped, row);
  cache?.save();
}

/** The sessions with a similar title or project, then the best of those that have some of the words. */
async function nearMisses(files: readonly StampedFile[], query: Query, options: ListOptions): Promise<SearchEntry[]> {
  const terms = keyTermsOf(query.text), hasPhrase = terms.some(({ isQuoted }) => isQuoted);
  const similar = hasPhrase
    ? []
    : await (await import("./similar_entries.ts")).similarEntries(files, query.text, options);
  const partial = terms.length > 1 ? await partialMatches(files, query, options) : [];
  return distinct([...similar.map((entry) => toResult({ entry })), ...partial]);
}

async function partialMatches(
  files: readonly StampedFile[],
  query: Query,
  options: ListOptions,
): Promise<SearchEntry[]> {
  const { findings } = await findIn(files, { ...query, partial: true }, options), terms = keyTermsOf(query.text);
  return bestByRarity(findings, files.length).map((finding) => ({
    ...toResult(finding),
    missing_words: terms.flatMap(({ words }, at) => finding.counts[at] ? [] : words),
  }));
}

/** Each session where it first stands. */
function distinct(entries: readonly SearchEntry[]): SearchEntry[] {
  return [...Map.groupBy(entries, ({ path, session_id }) => `${path}#${session_id}`).values()].map(([first]) => first);
}

/** The fewer of `total` sessions have a word, the more it counts. */
function bestByRarity(findings: readonly Finding[], total: number): Finding[] {
  const rarities = findings[0]?.counts.map((_, at) =>
    Math.log1p(total / (1 + findings.filter(({ counts }) => counts[at] > 0).length))
  );
  const scored = findings.map((finding) => {
    const worth = (count: number, at: number): number =>
      Math.min(1, count) + REPEATED * Math.log1p(count) + (finding.inBestMatch[at] ? IN_BEST_MATCH : 0);
    return { ...finding, score: finding.counts.reduce((sum, count, at) => sum + rarities[at] * worth(count, at), 0) };
  }).sort((a, b) => b.score - a.score);
  return scored.filter(({ score }) => 2 * score >= scored[0].score).slice(0, MOST_PARTIAL);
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
  return query.trim() ? await searchSessions(query, { ...options, content: true }) : [];
}

function toResult({ entry, matches = [] }: { entry: Entry; matches?: readonly Match[] }): SearchEntry {
  return { ...entry, matches, missing_words: [] };
}
