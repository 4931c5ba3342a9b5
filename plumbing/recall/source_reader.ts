import { PareError } from "../errors.ts";
import { itemsBetween } from "../log/items.ts";
import {
  type NameReference,
  type RangeReference,
  rangeText,
  type Reference,
  referenceText,
  type StepReference,
} from "../model/reference.ts";
import type { Session, SessionFile } from "../model/session.ts";
import { type ReadOptions, readSession } from "../read/read_session.ts";
import {
  type Candidates,
  candidatesOf,
  OPENING_LINES,
  originalPath,
  rankSources,
  type SourceOptions,
  type SourceState,
} from "./find_sources.ts";
import { recall, type RecallRecord, type Segment } from "./recall.ts";

interface Recalled {
  readonly session: Session;
  readonly record: RecallRecord;
}

/** How to look one reference up in the states that it may point into. */
interface Lookup<Found> {
  readonly ref: Reference;
  /** The session that has the reference. */
  readonly holder: SessionFile | undefined;
  readonly attempt: (state: SourceState) => Promise<Found | undefined>;
  /** The same for two answers that say the same. */
  readonly contentOf: (found: Found) => string;
  /** Why a source that is there gives no answer. */
  readonly cause: string;
}

/** A step's lines nearly always lie within this many of each other. */
const NEAR_LINES = 64;
/** No record fits in so little, so it can only be white space after the last line. */
const TRAILING_BYTES = 64;
const ALL_LINES: ReadOptions = {};

/** Follows references into the sessions that they point to. It reads only the lines that it needs, and those once. */
export class SourceReader {
  /** By the path of a session's state: what has been read of it so far. */
  readonly #reads = new Map<string, Session[]>();
  readonly #wholeReads = new Set<Session>();
  /** By holder, as the very object that was read, and by tag. A fork has a range for each turn, and all have one source. */
  readonly #candidates = new WeakMap<SessionFile, Map<string, Candidates>>();

  constructor(readonly options: SourceOptions) {}

  /** The step or block that a reference names. `near` has the indices of the others that will be asked for. */
  step(ref: StepReference, holder: SessionFile | undefined, near: readonly number[] = []): Promise<Recalled> {
    const window = linesAround(Math.min(ref.index, ...near), Math.max(ref.index, ...near) + NEAR_LINES);
    const find = (session: Session): Recalled | undefined => {
      const record = recall(session, referenceText(ref));
      return record && (isWhole(record) || this.#wholeReads.has(session)) ? { session, record } : undefined;
    };
    return this.#lookUp({
      ref,
      holder,
      attempt: (state) => this.#first(state, [window, ALL_LINES], find),
      contentOf: ({ record }) => JSON.stringify(record.blocks),
      cause: `@${ref.index} there is another message`,
    });
  }

  /** What a log's range stands for. `earliest` is where the first of the ranges starts that will be asked for after it. */
  range(ref: RangeReference, holder: SessionFile | undefined, earliest: number = ref.from): Promise<Segment> {
    // The session may have been compacted or rewound since, so it is read as it stood at the end of the range.
    const reads = [linesAround(earliest, ref.to), { lines: ref.to + 1, liveOnly: true }, { liveOnly: true }];
    const attempt = async (state: SourceState): Promise<Segment | undefined> => {
      const exact = await this.#first(state, reads, (session) => exactSegment(session, ref));
      return exact ??
        await this.#first(state, [], (session) => isComplete(session) ? segmentOf(session, ref) : undefined);
    };
    return this.#lookUp({
      ref,
      holder,
      attempt,
      contentOf: ({ items }) => items.map(({ place }) => place.block.digest).join(),
      cause: "there is no step in that range",
    });
  }

  /** The latest step of the source that has a name. What the source has gained since it was trimmed does not count. */
  name(ref: NameReference, holder: SessionFile | undefined): Promise<RecallRecord> {
    const attempt = async (state: SourceState): Promise<RecallRecord | undefined> =>
      recall(await readSession(state, { liveOnly: true, size: state.snapshot?.size }), referenceText(ref));
    const contentOf = ({ blocks }: RecallRecord): string => JSON.stringify(blocks);
    return this.#lookUp({ ref, holder, attempt, contentOf, cause: `no folded step has the name ${ref.name}` });
  }

  /** Throws unless some session answers, and all that answer say the same. So no answer comes from another session. */
  async #lookUp<Found>({ ref, holder, attempt, contentOf, cause }: Lookup<Found>): Promise<Found> {
    const options = { ...this.options, holder, range: "from" in ref ? rangeText(ref) : undefined };
    const sessions = await rankSources(await this.#candidatesOf(ref.tag, holder), options);
    const answers = new Map<SourceState, Found>();
    for (const states of sessions) {
      const found = await firstAnswer(states, attempt);
      if (found !== undefined) answers.set(states[0], found);
    }
    const found = [...answers.values()];
    if (!found.length) throw notRecalled(referenceText(ref), sessions[0]?.[0], cause);
    if (found.length > 1 && new Set(found.map(contentOf)).size > 1) throw ambiguous(ref.tag, [...answers.keys()]);
    return found[0];
  }

  async #candidatesOf(tag: string, holder: SessionFile | undefined): Promise<Candidates> {
    const byTag = holder ? this.#candidates.getOrInsert(holder, new Map()) : new Map<string, Candidates>();
    if (!byTag.has(tag)) byTag.set(tag, await candidatesOf(tag, { ...this.options, holder }));
    return byTag.get(tag)!;
  }

  /** What `find` gives for an earlier read of the source, or else for the first of these reads that will do. */
  async #first<Found>(
    source: SourceState,
    reads: readonly ReadOptions[],
    find: (session: Session) => Found | undefined,
  ): Promise<Found | undefined> {
    for (const session of this.#reads.get(keyOf(source)) ?? []) {
      const found = find(session);
      if (found) return found;
    }
    for (const options of reads) {
      const found = find(await this.#read(source, options));
      if (found) return found;
    }
  }

  async #read(source: SourceState, options: ReadOptions): Promise<Session> {
    const session = await readSession(source, options);
    if (options === ALL_LINES) this.#wholeReads.add(session);
    this.#reads.set(keyOf(source), [session, ...this.#reads.get(keyOf(source)) ?? []]);
    return session;
  }
}

/** A state that cannot be read is an error only if no other answers. */
async function firstAnswer<Found>(
  states: readonly SourceState[],
  attempt: (source: SourceState) => Promise<Found | undefined>,
): Promise<Found | undefined> {
  let failure: PareError | undefined;
  for (const state of states) {
    try {
      const found = await attempt(state);
      if (found !== undefined) return found;
    } catch (error) {
      if (!(error instanceof PareError)) throw error;
      failure ??= error;
    }
  }
  if (failure) throw failure;
}

function keyOf({ path, id }: SourceState): string {
  return `${path}#${id}`;
}

function linesAround(first: number, last: number): ReadOptions {
  return { lines: last + 1, only: (index) => index < OPENING_LINES || index >= first - NEAR_LINES };
}

/** Whether the lines that were not read can add nothing: it is a call with its result, or a text that is no step. */
function isWhole({ blocks: [first, ...others] }: RecallRecord): boolean {
  if (first.kind === "call") return others.length > 0;
  return (first.kind === "answer" || first.kind === "injected") && first.text !== "";
}

/** Whether the session's thread is all there, so that a range which a person chose can be taken from it. */
function isComplete({ thread, messages, source }: Session): boolean {
  const last = messages.at(-1)!;
  return thread.every(({ live }) => live) && source.size - (last.offset + last.length) < TRAILING_BYTES;
}

/** The segment that a log's own range stands for: it starts and ends with an item, and no step in it is cut in two. */
function exactSegment(session: Session, ref: RangeReference): Segment | undefined {
  const segment = segmentOf(session, ref);
  if (!segment || segment.items.some(({ step }) => step && !step.call)) return undefined;
  const indices = segment.items.map(({ place }) => place.message.index);
  return indices.includes(ref.from) && indices.includes(ref.to) ? segment : undefined;
}

function segmentOf(session: Session, { from, to }: RangeReference): Segment | undefined {
  // A call without a result here may have one after the range. It is then no part of it, and may have been dropped.
  const items = itemsBetween(session, from, to).filter(({ step, place: { message, block } }) =>
    !step || step.outputs.length > 0 || block.callId === undefined || message.index === to || message.index === from
  );
  return items.length ? { session, items } : undefined;
}

export function notRecalled(ref: string, source: SessionFile | undefined, cause: string): PareError {
  if (!source) {
    const gone = `the source of ${ref} is gone: it is in no agent's folder, and not in pare's archive`;
    return new PareError("source-gone", gone, "If it was moved, name it with --session FILE.");
  }
  const hint = "Check the reference. The source may have been changed since the trim.";
  return new PareError("not-recalled", `${ref} does not fit ${source.path}: ${cause}`, hint);
}

function ambiguous(tag: string, sources: readonly SourceState[]): PareError {
  const paths = sources.map((source) => `  ${originalPath(source)}`);
  return new PareError(
    "ambiguous-source",
    `${sources.length} sessions have the tag ${tag}, and the reference fits each`,
    [...paths, "Name the session that holds the reference, or its source, with --session."].join("\n"),
  );
}
