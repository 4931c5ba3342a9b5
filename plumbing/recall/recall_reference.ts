import { AGENTS } from "../agents/mod.ts";
import type { SourceOptions } from "../archive/find_sources.ts";
import { usualPath } from "../archive/holdings.ts";
import { PareError } from "../errors.ts";
import { entriesOf } from "../log/entries_of.ts";
import { logOf } from "../log/find_logs.ts";
import { printLog } from "../log/print_log.ts";
import { Shortener } from "../log/shorten.ts";
import { type NameReference, stateTag } from "../model/reference.ts";
import type { Session } from "../model/session.ts";
import { threadSteps } from "../model/steps.ts";
import { readSession } from "../read/read_session.ts";
import { type Held, heldItems } from "./held_items.ts";
import { readReference, recallName, type RecallRecord, recordOf, type Segment } from "./recall.ts";
import { misfit, SourceReader } from "./source_reader.ts";
import { type RecalledFile, stepFilesOf } from "./step_files.ts";
import { foldedBy, warningsOf } from "./unfold.ts";

/** A step or a block, with the files that hold more of it if there are any. */
export type StepRecord = RecallRecord & {
  readonly files?: readonly RecalledFile[];
};

/** A stretch of folded steps, told at greater length than its log does. */
export type RangeRecord = {
  readonly ref: string;
  readonly path: string;
  readonly session_id: string;
  readonly text: string;
  readonly warnings: readonly string[];
};

/** Claude Code's shell passes 30,000 characters on to the model. */
const LONGEST_RANGE = 28_000;
/** For the heading, and what a client puts around a command's output. */
const FRAME_BYTES = 300;
/** The characters of excerpt that each step of a range gets: as many as fit, between these. */
const [MOST_DETAIL, LEAST_DETAIL] = [2400, 75];

/**
 * What a reference stands for, from wherever its source is now: in its agent's folder, in a snapshot or in the archive.
 * Throws a `PareError` unless the answer is sure.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { pairClosure, pickStale, readSession, relink, writeFork } from "../../mod.ts";
 *
 * const path = `${Deno.makeTempDirSync()}/session.jsonl`;
 * Deno.copyFileSync("testdata/sample.jsonl", path);
 * const session = await readSession(path);
 * const { new_path } = await writeFork(session, relink(session, pairClosure(session, pickStale(session))));
 * Deno.removeSync(path);
 *
 * const [range] = /\d{6}:\d+-\d+/.exec(Deno.readTextFileSync(new_path!))!;
 * assert.equal((await recallReference(range)).session_id, session.id);
 * ```
 */
export async function recallReference(ref: string, options: SourceOptions = {}): Promise<StepRecord | RangeRecord> {
  const sources = new SourceReader(options), bare = /^\d+[a-z]{3}$/.test(ref);
  const reference = readReference(bare ? await withTag(ref, sources) ?? ref : ref);
  if ("from" in reference) return rangeRecord(ref, await heldItems(reference, sources));
  if ("name" in reference) return await recallByName(ref, reference, sources);
  try {
    const { segments: [step] } = await heldItems(reference, sources), record = recordOf(step, ref);
    const files = await stepFilesOf(step.session, record.blocks.map(({ index }) => index));
    return { ...record, ...files.length ? { files } : {} };
  } catch (error) {
    // A log writes most references without their tag, and one log can have several tags to mistake.
    if (!(error instanceof PareError) || bare) throw error;
    const meant = await withTag(`${reference.index}${reference.check}`, sources);
    if (!meant || meant.startsWith(reference.tag)) throw error;
    return await recallReference(meant, options);
  }
}

function rangeRecord(ref: string, held: Held): RangeRecord {
  const { session, segments } = held, reader = AGENTS.find(({ client }) => client.enclosing()) ?? session.agent;
  const longest = Math.min(LONGEST_RANGE, (reader.format.longestResult ?? Infinity) - FRAME_BYTES);
  const text = fullerLog(segments, longest);
  return { ref, path: usualPath(session), session_id: session.id, text, warnings: warningsOf(held) };
}

/** It has no tag around it, so that it is not taken for a log of the session in which it is printed. */
function fullerLog(segments: readonly Segment[], longest: number): string {
  const entries = segments.flatMap(({ session, items }) => entriesOf(session, items));
  // Excerpts seldom use all of their room.
  let detail = Math.min(MOST_DETAIL, 3 * longest / entries.length);
  for (;;) {
    const shortener = new Shortener(false), size = { detail: Math.max(LEAST_DETAIL, detail) };
    const text = printLog(entries.map((entry) => shortener.shorten(entry, size)));
    const bytes = new TextEncoder().encode(text).length;
    if (bytes <= longest || detail <= LEAST_DETAIL) return text;
    detail *= 0.8 * longest / bytes;
  }
}

/** Where the session at hand has folded steps of that source, only those count: any other may have been dropped. */
async function recallByName(ref: string, reference: NameReference, sources: SourceReader): Promise<RecallRecord> {
  const { tag, name } = reference, holder = await holderSession(sources);
  const all = holder ? (await foldedBy(holder, sources)).segments : [];
  const folded = all.filter(({ session }) => stateTag(session) === tag);
  if (!folded.length) folded.push(...(await heldItems(reference, sources)).segments);
  const record = recallName(folded, ref, name);
  if (record) return record;
  throw misfit(reference, folded[0].session, ref);
}

async function holderSession(sources: SourceReader): Promise<Session | undefined> {
  const file = await sources.sessionAtHand();
  return file && await readSession(file, { liveOnly: true });
}

/** The one reference in the logs of the session at hand that ends in `bare`. */
async function withTag(bare: string, sources: SourceReader): Promise<string | undefined> {
  const holder = await holderSession(sources);
  const references = holder ? threadSteps(holder).flatMap((step) => logOf(holder, step)?.references ?? []) : [];
  const found = new Set(references.filter((reference) => reference.endsWith(`:${bare}`)));
  return found.size === 1 ? [...found][0] : undefined;
}
