import { byteSearch, isQuick, type Search } from "../listing/byte_search.ts";
import { type FreshEntry, freshEntry, toEntry } from "../listing/entry.ts";
import { LineReader } from "../listing/line_reader.ts";
import { type CacheRow, RowCache } from "../listing/row_cache.ts";
import { cachedSkim, SKIM_CACHE } from "../listing/skim_row.ts";
import { isPlain, openStamped, outerTitle, plainSource, type StampedFile } from "../listing/stamp_files.ts";
import { Evidence, type Finding } from "./evidence.ts";
import { mentionFinder } from "./mentions.ts";
import { foldCase, keyTermsOf, stemmed, type Term, termsOf } from "./query.ts";
import { wordNeedle } from "./word_needle.ts";

export type { Match } from "./evidence.ts";

/** For each file, the table of the lines that may hold speech. Raise the number whenever a table needs other lines. */
export const SPEECH_CACHE = "search-cache-1";

/** What a search looks for. */
export interface Query {
  /** It must have a word. */
  readonly text: string;
  /** Also search thinking, calls, results and what the client injected. */
  readonly content: boolean;
  /** A session will do if it has all the phrases and half of the terms, in any of their forms. */
  readonly partial?: boolean;
  /** Use the caches, and give the rows that they lack. */
  readonly cached: boolean;
}

export interface Outcome {
  readonly finding?: Finding;
  readonly speechRow?: CacheRow;
  readonly skimRow?: CacheRow;
}

const finders = new WeakMap<Query, MatchFinder>();

/** A session has a finding if the terms of the query are somewhere in it. Pass the same query for every session. */
export function findMatches(stamped: StampedFile, query: Query): Promise<Outcome> {
  return finders.getOrInsertComputed(query, () => new MatchFinder(query)).search(stamped);
}

class MatchFinder {
  readonly #terms: Term[];
  readonly #mentionIn: ReturnType<typeof mentionFinder>;
  readonly #anyTerm: Search;
  /** The words that a session must have, the longest first. Most lack that one, and one pass over their bytes shows it. */
  readonly #required: { word: string; search: Search }[];
  readonly #speech?: RowCache;
  #skims?: RowCache;

  constructor(readonly query: Query) {
    const { text, content, partial, cached } = query;
    // Pasted output is looked for word for word.
    this.#terms = partial ? keyTermsOf(text).map(stemmed) : content ? termsOf(text) : keyTermsOf(text);
    this.#mentionIn = mentionFinder(this.#terms, termsOf(text));
    const words = longestFirst(this.#terms.filter((term) => this.#isRequired(term)).flatMap(({ words }) => words));
    this.#required = words.filter((word) => isQuick(wordNeedle(word)))
      .map((word) => ({ word, search: byteSearch([wordNeedle(word)]) }));
    const forOnlyTerm = this.#terms.length === 1 ? this.#required[0]?.search : undefined;
    this.#anyTerm = forOnlyTerm ?? byteSearch(this.#terms.map(({ words }) => wordNeedle(longestFirst(words)[0])));
    if (cached && !content) this.#speech = new RowCache(SPEECH_CACHE);
  }

  async search(stamped: StampedFile): Promise<Outcome> {
    const { format } = stamped.file.agent, known = this.#speech?.get(stamped), { content } = this.query;
    const source = known ? plainSource(stamped) : await openStamped(stamped);
    using lines = new LineReader(source);
    const listing = content ? undefined : format.listing, title = outerTitle(stamped.file);
    const speechRow = this.#speech && !known && isPlain(stamped, source) ? lines.table(listing) : undefined;
    const speech = known ?? speechRow;
    if (this.#lacksWord(lines, speech, title)) return { speechRow };

    const evidence = new Evidence(format, this.#mentionIn, this.#terms.length, content);
    evidence.addName(title);
    for (const { start, end, index } of lines.findIn(speech ?? lines.table(listing), this.#anyTerm)) {
      evidence.addRecord(lines.record(start, end) ?? {}, index);
    }
    if (!this.#isEnough(evidence.counts)) return { speechRow };
    const { entry, row: skimRow } = await this.#entryOf(stamped);
    return { speechRow, skimRow, finding: evidence.finding(entry) };
  }

  #isRequired({ isQuoted }: Term): boolean {
    return isQuoted || !this.query.partial;
  }

  #lacksWord(lines: LineReader, speech: CacheRow | undefined, title: string): boolean {
    // The search for the lines to parse is then the very same.
    if (speech && this.#terms.length === 1) return false;
    const has = (search: Search): boolean =>
      speech ? !lines.findIn(speech, search).next().done : lines.find(search) >= 0;
    return this.#required.some(({ word, search }) => !has(search) && !foldCase(title).includes(word));
  }

  #isEnough(counts: readonly number[]): boolean {
    const lacking = this.#terms.filter((_, at) => counts[at] === 0);
    return 2 * lacking.length <= counts.length && !lacking.some((term) => this.#isRequired(term));
  }

  async #entryOf(stamped: StampedFile): Promise<FreshEntry> {
    if (this.query.cached) this.#skims ??= new RowCache(SKIM_CACHE);
    const skim = cachedSkim(this.#skims, stamped);
    return skim ? { entry: toEntry(stamped, skim) } : await freshEntry(stamped, this.query.cached);
  }
}

function longestFirst(words: readonly string[]): string[] {
  return words.toSorted((a, b) => b.length - a.length);
}
