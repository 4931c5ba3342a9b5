import type { SourceOptions } from "../archive/find_sources.ts";
import { PareError } from "../errors.ts";
import { type Item, placesOfItem } from "../log/items.ts";
import type { BlockKind } from "../model/block.ts";
import { blockText } from "../model/bodies.ts";
import { type RangeReference, referenceTo, stateTag } from "../model/reference.ts";
import type { Session } from "../model/session.ts";
import { subjectOf } from "../plan/stub_text.ts";
import { heldItems } from "./held_items.ts";
import { bestLines, type MatchedLine, matchedLines, patternsOf } from "./matching_lines.ts";
import { SourceReader } from "./source_reader.ts";
import { foldedBy, type Unfolded, warningsOf } from "./unfold.ts";

/** A folded step, prompt, answer or report that has the words. */
export type FoldedMatch = {
  /** What `recall` takes to print it whole. */
  readonly ref: string;
  readonly kind: BlockKind;
  /** A step's tool and target. */
  readonly subject: string | null;
  readonly failed: boolean;
  readonly lines: readonly (MatchedLine & { readonly kind: BlockKind })[];
};

/** What `recall --find` found. */
export type FindRecord = {
  /** The best first. */
  readonly matches: readonly FoldedMatch[];
  /** How many have any of the words, and how many were searched. */
  readonly total: number;
  readonly searched: number;
  readonly warnings: readonly string[];
};

const MOST_MATCHES = 8;
const MOST_LINES = 4;
/** More occurrences of a word in one step say no more. */
const MOST_COUNTED = 20;

interface Candidate {
  readonly session: Session;
  readonly item: Item;
  /** By word: how often it occurs. */
  readonly counts: readonly number[];
  readonly length: number;
  /** The most words that one line has. */
  readonly together: number;
  /** The step acts on something that has one of the words. */
  readonly inTarget: boolean;
}

/**
 * Searches all that `session` has folded or stubbed, or its client has summarised: steps, prompts and answers, through
 * every earlier trim.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { readSession } from "../../mod.ts";
 *
 * const session = await readSession("testdata/sample.jsonl");
 * assert.equal((await findFolded(session, "rounding error")).searched, 0);
 * ```
 */
export async function findFolded(session: Session, words: string, options: SourceOptions = {}): Promise<FindRecord> {
  return bestMatches(await foldedBy(session, new SourceReader(options)), words);
}

/** Searches what these ranges stand for. */
export async function findInRanges(
  ranges: readonly RangeReference[],
  words: string,
  options: SourceOptions = {},
): Promise<FindRecord> {
  const sources = new SourceReader(options), all: Unfolded[] = [];
  for (const range of ranges) all.push(await heldItems(range, sources));
  const segments = all.flatMap((one) => one.segments);
  const failures = all.flatMap((one) => one.failures);
  return bestMatches({ segments, failures }, words);
}

/** The items that have the words most, the best first. Of equals, the later is better. */
function bestMatches(unfolded: Unfolded, words: string): FindRecord {
  const patterns = patternsOf(words);
  if (!patterns.length) throw new PareError("usage", "there are no words to find");
  const all = unfolded.segments.flatMap(({ session, items }) =>
    items.map((item) => candidateOf(session, item, patterns))
  );
  const found = all.filter(({ together }) => together > 0).reverse();
  const scoreOf = scorer(all, patterns.length), scores = new Map(found.map((one) => [one, scoreOf(one)]));
  const best = found.sort((a, b) => scores.get(b)! - scores.get(a)!).slice(0, MOST_MATCHES);
  const matches = best.map((candidate) => matchOf(candidate, patterns));
  return { matches, total: found.length, searched: all.length, warnings: warningsOf(unfolded) };
}

function candidateOf(session: Session, item: Item, patterns: readonly RegExp[]): Candidate {
  const text = placesOfItem(item).map((place) => blockText(session, place)).join("\n");
  const counts = patterns.map((pattern) => [...text.matchAll(pattern).take(MOST_COUNTED)].length);
  const present = counts.filter(Boolean).length;
  // A phrase that spans a line end is on no line.
  const together = present > 1 ? bestLines(matchedLines(text, patterns), 1).at(0)?.words ?? 1 : present;
  const target = item.step?.call?.block.target ?? "";
  const inTarget = patterns.some((pattern) => target.search(pattern) >= 0);
  return { session, item, counts, length: text.length, together, inTarget };
}

/** BM25, with a lead for having all the words, and for having them on one line. */
function scorer(all: readonly Candidate[], wordCount: number): (candidate: Candidate) => number {
  const average = all.reduce((sum, { length }) => sum + length, 0) / all.length;
  const rarity = Array.from({ length: wordCount }, (_, word) => {
    const having = all.filter(({ counts }) => counts[word]).length;
    return Math.log(1 + (all.length - having + 0.5) / (having + 0.5));
  });
  return ({ counts, length, together, inTarget }) => {
    const damping = 1.2 * (0.6 + 0.4 * length / average);
    const weight = counts.reduce((sum, count, word) => sum + rarity[word] * count / (count + damping), 0);
    const covered = counts.filter(Boolean).length / wordCount;
    return weight * covered * (1 + together / wordCount) * (inTarget ? 1.25 : 1);
  };
}

function matchOf({ session, item }: Candidate, patterns: readonly RegExp[]): FoldedMatch {
  const { place, step } = item;
  const lines = placesOfItem(item).flatMap((one) => {
    const matched = matchedLines(blockText(session, one), patterns);
    return bestLines(matched, MOST_LINES).map((line) => ({ ...line, kind: one.block.kind }));
  });
  // The subject shows a call's first line already.
  const telling = lines.filter(({ kind, line }) => kind !== "call" || line > 1 || lines.length === 1);
  return {
    ref: referenceTo(stateTag(session), place),
    kind: step ? "call" : place.block.kind,
    subject: step?.call ? subjectOf(session, step.call) : null,
    failed: place.block.failed ?? false,
    lines: bestLines(telling, MOST_LINES),
  };
}
