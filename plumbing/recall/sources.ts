import { PareError } from "../errors.ts";
import { itemsBetween } from "../log/items.ts";
import { type RangeReference, rangeText, type StepReference } from "../model/reference.ts";
import type { Session, SessionFile } from "../model/session.ts";
import { type ReadOptions, readSession } from "../read/read_session.ts";
import { type Candidates, candidatesOf, fromSource, type Source, type SourceOptions } from "./find_sources.ts";
import { recall, type RecallRecord, type Run } from "./recall.ts";

interface Recalled {
  readonly session: Session;
  readonly record: RecallRecord;
}

/** A step's lines nearly always lie within this many of each other. A session's first lines say which it is. */
const NEAR_LINES = 64;
const ALL_LINES: ReadOptions = {};

/** Follows references into the sessions that they point to. It reads only the lines that it needs, and those once. */
export class Sources {
  /** By the path of a session's state: what has been read of it so far. */
  readonly #reads = new Map<string, Session[]>();
  readonly #wholeReads = new Set<Session>();
  /** By holder, as the very object that was read, and by tag. A fork has a range for each turn, and all have one source. */
  readonly #candidates = new WeakMap<SessionFile, Map<string, Candidates>>();

  constructor(readonly options: SourceOptions) {}

  /** The step or block that a reference names. `holder` has the reference, and `near` are the others that will be asked for. */
  async step(
    ref: StepReference,
    holder: SessionFile | undefined,
    near: readonly number[] = [],
  ): Promise<Recalled> {
    const text = `${ref.tag}:${ref.index}${ref.check}`;
    let tried: Source | undefined;
    const attempt = async (source: Source): Promise<Recalled | undefined> => {
      tried ??= source;
      const indices = [ref.index, ...near];
      const window = linesAround(Math.min(...indices), Math.max(...indices) + NEAR_LINES);
      return await this.#first(source, [window, ALL_LINES], (session) => {
        const record = recall(session, text);
        return record && (isWhole(record) || this.#wholeReads.has(session)) ? { session, record } : undefined;
      });
    };
    const found = await fromSource(
      ref.tag,
      { ...this.options, holder },
      attempt,
      ({ record }) => JSON.stringify(record.blocks),
      await this.#candidatesOf(ref.tag, holder),
    );
    if (found) return found;
    throw notRecalled(text, tried, `@${ref.index} there is another message`);
  }

  /** What a log's range stands for. `earliest` is where the first of the ranges starts that will be asked for after it. */
  async range(ref: RangeReference, holder: SessionFile | undefined, earliest: number = ref.from): Promise<Run> {
    let tried: Source | undefined;
    const attempt = async (source: Source): Promise<Run | undefined> => {
      tried ??= source;
      // The session may have been compacted or rewound since, so it is read as it stood at the end of the range.
      const reads = [linesAround(earliest, ref.to), { lines: ref.to + 1, liveOnly: true }, { liveOnly: true }];
      const exact = await this.#first(source, reads, (session) => exactRun(session, ref));
      return exact ?? await this.#first(source, [], (session) => isComplete(session) ? runOf(session, ref) : undefined);
    };
    const options = { ...this.options, holder, range: rangeText(ref) };
    const run = await fromSource(
      ref.tag,
      options,
      attempt,
      ({ items }) => items.map(({ place }) => place.block.digest).join(),
      await this.#candidatesOf(ref.tag, holder),
    );
    if (run) return run;
    throw notRecalled(`${ref.tag}:${rangeText(ref)}`, tried, "there is no step in that range");
  }

  async #candidatesOf(tag: string, holder: SessionFile | undefined): Promise<Candidates | undefined> {
    if (!holder) return undefined;
    const byTag = this.#candidates.getOrInsert(holder, new Map());
    if (!byTag.has(tag)) byTag.set(tag, await candidatesOf(tag, { ...this.options, holder }));
    return byTag.get(tag);
  }

  /** What `find` gives for an earlier read of the source, or else for the first of these reads that will do. */
  async #first<Found>(
    source: Source,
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

  async #read(source: Source, options: ReadOptions): Promise<Session> {
    const session = await readSession(source, options);
    if (options === ALL_LINES) this.#wholeReads.add(session);
    this.#reads.set(keyOf(source), [session, ...this.#reads.get(keyOf(source)) ?? []]);
    return session;
  }
}

function keyOf({ path, id }: Source): string {
  return `${path}#${id}`;
}

function linesAround(first: number, last: number): ReadOptions {
  return { lines: last + 1, only: (index) => index < NEAR_LINES || index >= first - NEAR_LINES };
}

/** Whether the lines that were not read can add nothing: it is a call with its result, or a text that is no step. */
function isWhole({ blocks: [first, ...others] }: RecallRecord): boolean {
  if (first.kind === "call") return others.length > 0;
  return (first.kind === "answer" || first.kind === "injected") && first.text !== "";
}

/** Whether the session's thread is all there, so that a range which a person chose can be taken from it. */
function isComplete({ thread, messages, source }: Session): boolean {
  const last = messages.at(-1)!;
  return thread.every(({ live }) => live) && source.size - (last.offset + last.length) < NEAR_LINES;
}

/** The run that a log's own range stands for: it starts and ends with an item, and no step in it is cut in two. */
function exactRun(session: Session, ref: RangeReference): Run | undefined {
  const run = runOf(session, ref);
  if (!run || run.items.some(({ step }) => step && !step.call)) return undefined;
  const indices = run.items.map(({ place }) => place.message.index);
  return indices.includes(ref.from) && indices.includes(ref.to) ? run : undefined;
}

function runOf(session: Session, { from, to }: RangeReference): Run | undefined {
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
