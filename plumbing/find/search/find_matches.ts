import type { ByteSource } from "../../jsonl/byte_source.ts";
import type { Json } from "../../jsonl/json.ts";
import type { Agent } from "../../model/agent.ts";
import type { About } from "../../model/session.ts";
import { LineReader, type Search } from "../listing/line_reader.ts";
import type { Task } from "../listing/share_work.ts";
import { openStamped } from "../listing/stamp_files.ts";
import { foldCase, unfoldedOffset, wordsOf } from "./fold_case.ts";
import { wordSearch } from "./word_search.ts";

/** The search of a session ends with this many matches. */
const MAX_MATCHES = 20;
const [SNIPPET_BEFORE, SNIPPET_AFTER] = [40, 120];
const BLANK = /^(?:\xef\xbb\xbf)?[ \t\r\n]*$/;

/** A message that holds every word of a query. */
export interface Match {
  readonly index: number;
  /** One line of the text around the match. */
  readonly snippet: string;
  /** The words stand together, as in the query. */
  readonly exact: boolean;
}

interface Needle {
  readonly words: readonly string[];
  readonly phrase: RegExp;
  readonly search: Search;
}

/** Finds a session's first messages whose text holds every word of `query`, which must have one. */
export function matchFinder(query: string): Task<Match[]> {
  const words = wordsOf(query), longest = words.reduce((best, word) => word.length > best.length ? word : best);
  const needle = { words, phrase: new RegExp(words.map(RegExp.escape).join("\\s+")), search: wordSearch(longest) };
  return async (stamped) => findMatches(stamped.file.agent, await openStamped(stamped), needle);
}

/** Only lines whose bytes may hold the longest word are decoded. */
function findMatches(agent: Agent, source: ByteSource, needle: Needle): Match[] {
  using lines = new LineReader(source);
  const matches: Match[] = [];
  let start = 0, index = 0;
  for (let hit; matches.length < MAX_MATCHES && (hit = lines.find(needle.search, start)) >= 0; index++) {
    let end = lines.next(start);
    for (; end <= hit; end = lines.next(start = end)) if (!BLANK.test(lines.opening(start, end))) index++;
    const record = lines.record(start, end), match = record && matchIn(textOf(agent, record), needle);
    if (match) matches.push({ index, ...match });
    start = end;
  }
  return matches;
}

function textOf(agent: Agent, record: Json): string {
  const about: About = {};
  agent.format.learn(record, about);
  return about.title ?? about.autoTitle ?? agent.format.parts(record).map(({ text }) => text).join("\n");
}

function matchIn(text: string, { words, phrase }: Needle): Omit<Match, "index"> | undefined {
  const folded = foldCase(text);
  if (!words.every((word) => folded.includes(word))) return undefined;
  const together = phrase.exec(folded), at = together?.index ?? folded.indexOf(words[0]);
  const [from, to] = [at, at + (together?.[0] ?? words[0]).length].map((offset) => unfoldedOffset(text, offset));
  return { snippet: snippetOf(text, from, to), exact: together !== null };
}

function snippetOf(text: string, from: number, to: number): string {
  const start = Math.max(0, from - SNIPPET_BEFORE), end = to + SNIPPET_AFTER;
  // By characters, which drops half of one at either end, and makes a copy that does not keep `text` alive.
  const kept = [...text.slice(start, end)].filter((character) => character.isWellFormed()).join("");
  return `${start ? "…" : ""}${kept.replace(/\s+/g, " ").trim()}${end < text.length ? "…" : ""}`;
}
