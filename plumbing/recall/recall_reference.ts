import { PareError } from "../errors.ts";
import { entriesOf } from "../log/entries_of.ts";
import { logOf } from "../log/find_logs.ts";
import { writeLog } from "../log/log_text.ts";
import { Shortener } from "../log/shorten.ts";
import { type NameReference, type RangeReference, tagOf } from "../model/reference.ts";
import type { Session, SessionFile } from "../model/session.ts";
import { threadSteps } from "../model/steps.ts";
import { readSession } from "../read/read_session.ts";
import { bestMatches, type FoldedMatch } from "./find_folded.ts";
import { currentSession, fromSource, type Source, type SourceOptions } from "./find_sources.ts";
import { readReference, recall, recallName, type RecallRecord, type Run } from "./recall.ts";
import { notRecalled, Sources } from "./sources.ts";
import { type RecalledFile, stepFilesOf } from "./step_files.ts";
import { foldedBy, unfold, type Unfolded } from "./unfold.ts";

/** A step or a block, with the files that hold more of it if there are any. */
export interface StepRecord extends RecallRecord {
  readonly files?: readonly RecalledFile[];
}

/** A stretch of folded steps, told at greater length than its log does. */
export interface RangeRecord {
  readonly ref: string;
  readonly path: string;
  readonly session_id: string;
  readonly text: string;
  readonly warnings: readonly string[];
}

export interface FindRecord {
  /** The best first. */
  readonly matches: readonly FoldedMatch[];
  /** How many have any of the words, and how many were searched. */
  readonly total: number;
  readonly searched: number;
  readonly warnings: readonly string[];
}

/** Claude Code's shell passes 30,000 characters on to the model. */
const LONGEST_RANGE = 28_000;
/** The characters of excerpt that each step of a range gets: as many as fit, between these. */
const [MOST_DETAIL, LEAST_DETAIL] = [2400, 75];

/**
 * What a reference stands for, from wherever its source is now: in its agent's folder, in a snapshot or in the archive.
 * Throws a `PareError` unless the answer is sure.
 */
export async function recallReference(ref: string, options: SourceOptions = {}): Promise<StepRecord | RangeRecord> {
  const sources = new Sources(options), bare = /^\d+[a-z]{3}$/.test(ref);
  const reference = readReference(bare ? await withTag(ref, options) ?? ref : ref);
  if ("from" in reference) return await recallRange(ref, reference, sources);
  if ("name" in reference) return await recallByName(ref, reference, sources);
  try {
    const { session, record } = await sources.step(reference, options.holder);
    const files = await stepFilesOf(session, record.blocks.map(({ index }) => index));
    return { ...record, ref, ...files.length ? { files } : {} };
  } catch (error) {
    // A log writes most references without their tag, and one log can have several tags to mistake.
    const meant = error instanceof PareError && !bare && await withTag(`${reference.index}${reference.check}`, options);
    if (!meant || meant.startsWith(reference.tag)) throw error;
    return await recallReference(meant, options);
  }
}

/**
 * Searches all that `session` has folded or stubbed, through every earlier trim.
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
  return findRecord(await foldedBy(session, new Sources(options)), words);
}

/** Searches what one range stands for. */
export async function findInRange(
  range: RangeReference,
  words: string,
  options: SourceOptions = {},
): Promise<FindRecord> {
  const sources = new Sources(options);
  return findRecord(await unfold(await sources.range(range, options.holder), sources), words);
}

function findRecord(unfolded: Unfolded, words: string): FindRecord {
  const searched = unfolded.runs.reduce((sum, { items }) => sum + items.length, 0);
  return { ...bestMatches(unfolded.runs, words), searched, warnings: warningsOf(unfolded) };
}

function warningsOf({ failures }: Unfolded): string[] {
  if (!failures.length) return [];
  const more = failures.length > 1 ? `, and so for ${failures.length - 1} more` : "";
  return [`only what its log says is known of one stretch${more}: ${failures[0].message}`];
}

async function recallRange(ref: string, range: RangeReference, sources: Sources): Promise<RangeRecord> {
  const run = await sources.range(range, sources.options.holder), unfolded = await unfold(run, sources);
  const { path, id } = run.session;
  return { ref, path, session_id: id, text: fullerLog(unfolded.runs), warnings: warningsOf(unfolded) };
}

/** It has no tag around it, so that it is not taken for a log of the session in which it is printed. */
function fullerLog(runs: readonly Run[]): string {
  const entries = runs.flatMap(({ session, items }) => entriesOf(session, items, () => undefined).flat());
  // Excerpts seldom use all of their room.
  let detail = Math.min(MOST_DETAIL, 3 * LONGEST_RANGE / entries.length);
  for (;;) {
    const shortener = new Shortener(false), size = { detail: Math.max(LEAST_DETAIL, detail) };
    const text = writeLog(entries.map((entry) => shortener.shorten(entry, size)));
    if (text.length <= LONGEST_RANGE || detail <= LEAST_DETAIL) return text;
    detail *= 0.8 * LONGEST_RANGE / text.length;
  }
}

/** Where the session at hand has folded steps of that source, only those count: any other may have been dropped. */
async function recallByName(ref: string, { tag, name }: NameReference, sources: Sources): Promise<RecallRecord> {
  const holder = await holderSession(sources.options);
  const folded = holder
    ? (await foldedBy(holder, sources)).runs.filter(({ session }) => tagOf(session.id) === tag)
    : [];
  const cause = `no folded step has the name ${name}`;
  if (folded.length) {
    const record = recallName(folded, ref, name);
    if (record) return record;
    throw notRecalled(ref, folded[0].session, cause);
  }
  let tried: SessionFile | undefined;
  const attempt = async (source: Source): Promise<RecallRecord | undefined> => {
    tried ??= source;
    // What the source has gained since it was trimmed is no part of the fork's past.
    return recall(await readSession(source, { liveOnly: true, size: source.snapshot?.size }), ref);
  };
  const record = await fromSource(tag, sources.options, attempt, ({ blocks }) => JSON.stringify(blocks));
  if (record) return record;
  throw notRecalled(ref, tried, cause);
}

async function holderSession(options: SourceOptions): Promise<Session | undefined> {
  const file = options.holder ?? await currentSession(options);
  return file && await readSession(file, { liveOnly: true });
}

/** The one reference in the logs of the session at hand that ends in `bare`. */
async function withTag(bare: string, options: SourceOptions): Promise<string | undefined> {
  const holder = await holderSession(options);
  const references = holder ? threadSteps(holder).flatMap((step) => logOf(holder, step)?.references ?? []) : [];
  const found = new Set(references.filter((reference) => reference.endsWith(`:${bare}`)));
  return found.size === 1 ? [...found][0] : undefined;
}
