import { readSource, SourceFinder } from "../archive/find_sources.ts";
import { type Source, storageKey } from "../archive/holdings.ts";
import { PareError } from "../errors.ts";
import { type Item, itemsBetween } from "../log/items.ts";
import { type RangeReference, rangeText, type Reference, referenceText } from "../model/reference.ts";
import type { Session, SessionFile } from "../model/session.ts";
import type { ReadOptions } from "../read/read_session.ts";
import { itemsMeant, itemsWithName, liveSegment, type Segment } from "./recall.ts";

/** What a reference stands for, and where that was found. */
export interface Answer extends Segment {
  readonly source: Source;
}

/** A session's first lines say which it is. */
const OPENING_LINES = 64;
/** A step's lines nearly always lie within this many of each other. */
const NEAR_LINES = 64;
const ALL_LINES: ReadOptions = {};
const LIVE_LINES: ReadOptions = { liveOnly: true };

/** Follows references into the sessions that they point to. It reads only the lines that it needs, and those once. */
export class SourceReader extends SourceFinder {
  /** By source: what has been read of it so far, the latest first. */
  readonly #reads = new Map<string, { options: ReadOptions; session: Session }[]>();

  /**
   * What a reference stands for. `near` has the indices at which the others start that will be asked for. Throws unless
   * some source answers, and all of its group that answer say the same.
   */
  async lookUp(ref: Reference, holder: SessionFile | undefined, near: readonly number[] = []): Promise<Answer> {
    const range = "from" in ref ? rangeText(ref) : "name" in ref ? "" : undefined;
    const reads = readsFor(ref, near);
    let failure: PareError | undefined;
    for await (const group of this.find(ref.tag, holder, range)) {
      const answers: Answer[] = [];
      for (const source of group) {
        try {
          const answer = await this.#firstAnswer(source, ref, reads);
          if (answer) answers.push(answer);
          else failure ??= misfit(ref, source);
        } catch (error) {
          if (!(error instanceof PareError)) throw error;
          failure ??= error;
        }
      }
      const contents = new Set(answers.map(({ items }) => items.map(({ place }) => place.block.digest).join()));
      if (contents.size > 1) throw ambiguous(ref.tag, answers.map(({ source }) => source));
      if (answers.length) return answers[0];
    }
    const gone = `the source of ${referenceText(ref)} is gone: it is in no agent's folder, and not in pare's archive`;
    throw failure ?? new PareError("source-gone", gone, "If it was moved, name it with --session FILE.");
  }

  /** The answer from an earlier read of the source, or else from the first of these reads that will do. */
  async #firstAnswer(source: Source, ref: Reference, reads: readonly ReadOptions[]): Promise<Answer | undefined> {
    const earlier = this.#reads.getOrInsert(`${storageKey(source)} ${source.tag} ${source.unsorted}`, []);
    for (const { options, session } of earlier) {
      const items = itemsFor(session, ref, options);
      if (items.length) return { source, session, items };
    }
    for (const options of reads) {
      if (earlier.some((read) => read.options === options)) continue;
      const session = await readSource(source, options), items = itemsFor(session, ref, options);
      earlier.unshift({ options, session });
      if (items.length) return { source, session, items };
    }
  }
}

/** The reads to try, the cheapest first. */
function readsFor(ref: Reference, near: readonly number[]): ReadOptions[] {
  if ("name" in ref) return [LIVE_LINES];
  if ("index" in ref) {
    return [linesAround(Math.min(ref.index, ...near), Math.max(ref.index, ...near) + NEAR_LINES), ALL_LINES];
  }
  // A range can lie in compacted history, so the session is first read as it stood at the end of the range.
  return [linesAround(Math.min(ref.from, ...near), ref.to), { lines: ref.to + 1, liveOnly: true }, LIVE_LINES];
}

/** What a reference stands for in one read of a session. Nothing if another read might give more. */
function itemsFor(session: Session, ref: Reference, read: ReadOptions): Item[] {
  if ("name" in ref) return read === LIVE_LINES ? itemsWithName([liveSegment(session)], ref.name) : [];
  if ("index" in ref) {
    const items = itemsMeant(session, ref);
    return read === ALL_LINES || items.every(isWhole) ? items : [];
  }
  const items = itemsIn(session, ref);
  return read === LIVE_LINES || isExact(items, ref) ? items : [];
}

function linesAround(first: number, last: number): ReadOptions {
  return { lines: last + 1, only: (index) => index < OPENING_LINES || index >= first - NEAR_LINES };
}

/** Whether the lines that were not read can add nothing: it is a call with its result, or a text that is no step. */
function isWhole({ place: { block }, step }: Item): boolean {
  return step ? step.call !== undefined && step.outputs.length > 0 : block.kind !== "image" && block.textTokens > 0;
}

/** Whether these are what a log's own range stands for: it starts and ends with an item, and cuts no step in two. */
function isExact(items: readonly Item[], { from, to }: RangeReference): boolean {
  const indices = items.map(({ place }) => place.message.index);
  return indices.includes(from) && indices.includes(to) && items.every(({ step }) => !step || step.call);
}

function itemsIn(session: Session, { from, to }: RangeReference): Item[] {
  // A call without a result here may have one after the range. It is then no part of it, and may have been dropped.
  return itemsBetween(session, from, to).filter(({ step, place: { message, block } }) =>
    !step || step.outputs.length > 0 || block.callId === undefined || message.index === to || message.index === from
  );
}

/** The error for a source in which the reference stands for nothing. `typed` is how the user wrote it. */
export function misfit(ref: Reference, source: SessionFile, typed: string = referenceText(ref)): PareError {
  let cause = "there is no step in that range";
  if ("name" in ref) cause = `no folded step has the name ${ref.name}`;
  if ("index" in ref) cause = `@${ref.index} there is another message`;
  const hint = "Check the reference. The source may have been changed since the trim.";
  return new PareError("not-recalled", `${typed} does not fit ${source.path}: ${cause}`, hint);
}

function ambiguous(tag: string, sources: readonly Source[]): PareError {
  const paths = sources.map(({ snapshot, path }) => `  ${snapshot?.path ?? path}`);
  return new PareError(
    "ambiguous-source",
    `${sources.length} sessions have the tag ${tag}, and the reference fits each`,
    [...paths, "Name the session that holds the reference with --session."].join("\n"),
  );
}
