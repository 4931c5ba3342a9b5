import type { RangeReference } from "../model/reference.ts";
import type { Session } from "../model/session.ts";
import { bestMatches, type FoldedMatch } from "./best_matches.ts";
import type { SourceOptions } from "../archive/find_sources.ts";
import { unfoldRange } from "./held_items.ts";
import { SourceReader } from "./source_reader.ts";
import { foldedBy, type Unfolded, warningsOf } from "./unfold.ts";

/** What `recall --find` found. */
export type FindRecord = {
  /** The best first. */
  readonly matches: readonly FoldedMatch[];
  /** How many have any of the words, and how many were searched. */
  readonly total: number;
  readonly searched: number;
  readonly warnings: readonly string[];
};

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
  return findRecord(await foldedBy(session, new SourceReader(options)), words);
}

/** Searches what these ranges stand for. */
export async function findInRanges(
  ranges: readonly RangeReference[],
  words: string,
  options: SourceOptions = {},
): Promise<FindRecord> {
  const sources = new SourceReader(options), all: Unfolded[] = [];
  for (const range of ranges) all.push(await unfoldRange(range, sources));
  return findRecord(
    { segments: all.flatMap((one) => one.segments), failures: all.flatMap((one) => one.failures) },
    words,
  );
}

function findRecord(unfolded: Unfolded, words: string): FindRecord {
  const searched = unfolded.segments.reduce((sum, { items }) => sum + items.length, 0);
  return { ...bestMatches(unfolded.segments, words), searched, warnings: warningsOf(unfolded) };
}
