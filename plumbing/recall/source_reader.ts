import { readSource, SourceFinder } from "../archive/find_sources.ts";
import { type Source, storageKey } from "../archive/holdings.ts";
import { PareError } from "../errors.ts";
import { type Item, itemsBetween } from "../log/items.ts";
import {
  type NameReference,
  type RangeReference,
  rangeText,
  type Reference,
  referenceText,
  type StepReference,
} from "../model/reference.ts";
import type { Session, SessionFile } from "../model/session.ts";
import type { ReadOptions } from "../read/read_session.ts";
import { itemsMeant, itemsWithName, liveItems, type Segment } from "./recall.ts";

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

  /** The step or block that a reference names. `near` has the indices of the others that will be asked for. */
  step(ref: StepReference, holder: SessionFile | undefined, near: readonly number[] = []): Promise<Answer> {
    const window = linesAround(Math.min(ref.index, ...near), Math.max(ref.index, ...near) + NEAR_LINES);
    return this.#lookUp(ref, holder, `@${ref.index} there is another message`, [window, ALL_LINES], (session, read) => {
      const items = itemsMeant(session, ref);
      return read === ALL_LINES || items.every(isWhole) ? items : [];
    });
  }

  /** What a log's range stands for. `earliest` is where the first of the ranges starts that will be asked for after it. */
  range(ref: RangeReference, holder: SessionFile | undefined, earliest: number = ref.from): Promise<Answer> {
    // A range can lie in compacted history, so the session is first read as it stood at the end of the range.
    const reads = [linesAround(earliest, ref.to), { lines: ref.to + 1, liveOnly: true }, LIVE_LINES];
    return this.#lookUp(ref, holder, "there is no step in that range", reads, (session, read) => {
      const items = itemsIn(session, ref);
      return read === LIVE_LINES || isExact(items, ref) ? items : [];
    });
  }

  /** The steps of the source that have a name. */
  name(ref: NameReference, holder: SessionFile | undefined): Promise<Answer> {
    const find = (session: Session, read: ReadOptions): Item[] =>
      read === LIVE_LINES ? itemsWithName([{ session, items: liveItems(session) }], ref.name) : [];
    return this.#lookUp(ref, holder, `no folded step has the name ${ref.name}`, [LIVE_LINES], find);
  }

  /** Throws unless some source answers, and all of its group that answer say the same. */
  async #lookUp(
    ref: Reference,
    holder: SessionFile | undefined,
    cause: string,
    reads: readonly ReadOptions[],
    find: (session: Session, read: ReadOptions) => Item[],
  ): Promise<Answer> {
    const range = "from" in ref ? rangeText(ref) : "name" in ref ? "" : undefined;
    let failure: PareError | undefined;
    for await (const group of this.find(ref.tag, holder, range)) {
      const answers: Answer[] = [];
      for (const source of group) {
        try {
          const answer = await this.#firstAnswer(source, reads, find);
          if (answer) answers.push(answer);
          else failure ??= notRecalled(referenceText(ref), source, cause);
        } catch (error) {
          if (!(error instanceof PareError)) throw error;
          failure ??= error;
        }
      }
      const contents = new Set(answers.map(({ items }) => items.map(({ place }) => place.block.digest).join()));
      if (contents.size > 1) throw ambiguous(ref.tag, answers.map(({ source }) => source));
      if (answers.length) return answers[0];
    }
    throw failure ?? notRecalled(referenceText(ref), undefined, cause);
  }

  /** What `find` gives for an earlier read of the source, or else for the first of these reads that will do. */
  async #firstAnswer(
    source: Source,
    reads: readonly ReadOptions[],
    find: (session: Session, read: ReadOptions) => Item[],
  ): Promise<Answer | undefined> {
    const earlier = this.#reads.getOrInsert(`${storageKey(source)} ${source.tag} ${source.unsorted}`, []);
    for (const { options, session } of earlier) {
      const items = find(session, options);
      if (items.length) return { source, session, items };
    }
    for (const options of reads) {
      if (earlier.some((read) => read.options === options)) continue;
      const session = await readSource(source, options), items = find(session, options);
      earlier.unshift({ options, session });
      if (items.length) return { source, session, items };
    }
  }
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

export function notRecalled(ref: string, source: SessionFile | undefined, cause: string): PareError {
  if (!source) {
    const gone = `the source of ${ref} is gone: it is in no agent's folder, and not in pare's archive`;
    return new PareError("source-gone", gone, "If it was moved, name it with --session FILE.");
  }
  const hint = "Check the reference. The source may have been changed since the trim.";
  return new PareError("not-recalled", `${ref} does not fit ${source.path}: ${cause}`, hint);
}

function ambiguous(tag: string, sources: readonly Source[]): PareError {
  const paths = sources.map(({ snapshot, path }) => `  ${snapshot?.path ?? path}`);
  return new PareError(
    "ambiguous-source",
    `${sources.length} sessions have the tag ${tag}, and the reference fits each`,
    [...paths, "Name the session that holds the reference with --session."].join("\n"),
  );
}
