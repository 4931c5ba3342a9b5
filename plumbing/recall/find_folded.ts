import type { RangeReference } from "../model/reference.ts";
import type { Session } from "../model/session.ts";
import { bestMatches, type FoldedMatch } from "./best_matches.ts";
import type { SourceOptions } from "./find_sources.ts";
import { SourceReader } from "./source_reader.ts";
import { foldedBy, summarisedBefore, unfold, type Unfolded, warningsOf } from "./unfold.ts";

export interface FindRecord {
  /** The best first. */
  readonly matches: readonly FoldedMatch[];
  /** How many have any of the words, and how many were searched. */
  readonly total: number;
  readonly searched: number;
  readonly warnings: readonly string[];
}

/**
 * Searches all that `session` has folded or stubbed, or its client has summarised, through every earlier trim.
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
  const sources = new SourceReader(options);
  const folded = await foldedBy(session, sources), summarised = await summarisedBefore(session, sources);
  const segments = summarised.segments.concat(folded.segments), failures = folded.failures.concat(summarised.failures);
  return findRecord({ segments, failures }, words);
}

/** Searches what one range stands for. */
export async function findInRange(
  range: RangeReference,
  words: string,
  options: SourceOptions = {},
): Promise<FindRecord> {
  const sources = new SourceReader(options);
  return findRecord(await unfold(await sources.range(range, options.holder), sources), words);
}

function findRecord(unfolded: Unfolded, words: string): FindRecord {
  const searched = unfolded.segments.reduce((sum, { items }) => sum + items.length, 0);
  return { ...bestMatches(unfolded.segments, words), searched, warnings: warningsOf(unfolded) };
}
