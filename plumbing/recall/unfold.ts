import { PareError } from "../errors.ts";
import { logOf } from "../log/find_logs.ts";
import { type Item, placeOf, threadItems } from "../log/items.ts";
import { readList } from "../log/read_list.ts";
import { blockText, threadPlaces } from "../model/bodies.ts";
import { STUB_MARK } from "../model/note.ts";
import { parsePointer, type Pointer, referenceText } from "../model/reference.ts";
import type { Place, Session } from "../model/session.ts";
import { stepAt, stepsOf } from "../model/steps.ts";
import { currentBranch, isSummary } from "../read/current_branch.ts";
import { compactedHistory, type Earlier } from "./compacted_history.ts";
import type { Segment } from "./recall.ts";
import type { SourceReader } from "./source_reader.ts";

/** Originals, in order. What could not be followed stays as the log or stub that stood for it. */
export interface Unfolded {
  readonly segments: readonly Segment[];
  /** Why some could not. */
  readonly failures: readonly PareError[];
}

/** The indices at which the first and the last of some pointers start. */
type Bounds = readonly [first: number, last: number];

/** Follows logs, stubs and the lists of pare 0.1 to what they stand for, through every earlier trim. */
class Unfolder {
  readonly failures: PareError[] = [];
  /** Tool output can imitate a stub, and so lead in a circle. */
  readonly #followed = new Set<string>();

  constructor(readonly sources: SourceReader) {}

  /** With `foldedOnly`, the items that stand for nothing else are left out. */
  async unfold(segment: Segment, foldedOnly: boolean): Promise<Segment[]> {
    const { session, items } = segment, segments: Segment[] = [];
    let own: Item[] = [];
    const endOwn = (): void => {
      if (own.length) segments.push({ session, items: own });
      own = [];
    };
    for (const [at, originals] of (await this.unfoldEach(segment)).entries()) {
      if (originals) {
        endOwn();
        for (const original of originals) segments.push(original);
      } else if (!foldedOnly || pointersOf(session, items[at]).length) own.push(items[at]);
    }
    endOwn();
    return segments;
  }

  async unfoldEach({ session, items }: Segment): Promise<(Segment[] | undefined)[]> {
    const pointers = items.map((item) => pointersOf(session, item));
    const bounds = boundsByTag(pointers.flat()), originals: (Segment[] | undefined)[] = [];
    // From the latest back, so that the first read of a source is long enough for the others.
    for (const ofItem of pointers.toReversed()) originals.push(await this.#follow(session, ofItem, bounds));
    return originals.reverse();
  }

  async #follow(holder: Session, pointers: Pointer[], bounds: Map<string, Bounds>): Promise<Segment[] | undefined> {
    if (!pointers.length) return undefined;
    const segments: Segment[] = [];
    try {
      for (const pointer of pointers) {
        const key = `${holder.path} ${referenceText(pointer)}`;
        if (this.#followed.has(key)) continue;
        this.#followed.add(key);
        const segment = await this.#segmentOf(pointer, holder, bounds.get(pointer.tag)!);
        for (const original of await this.unfold(segment, false)) segments.push(original);
      }
    } catch (error) {
      if (!(error instanceof PareError)) throw error;
      this.failures.push(error);
      return undefined;
    }
    return segments;
  }

  async #segmentOf(pointer: Pointer, holder: Session, [first, last]: Bounds): Promise<Segment> {
    if ("from" in pointer) return this.sources.range(pointer, holder, first);
    const { session, record } = await this.sources.step(pointer, holder, [first, last]);
    const { index, block: at } = record.blocks.findLast(({ kind }) => kind === "result") ?? record.blocks[0];
    const message = session.messages[index];
    return {
      session,
      items: [{ place: { message, at, block: message.blocks[at] }, step: stepAt(session, message, at) }],
    };
  }
}

function boundsByTag(pointers: readonly Pointer[]): Map<string, Bounds> {
  const bounds = new Map<string, Bounds>();
  for (const pointer of pointers) {
    const start = "from" in pointer ? pointer.from : pointer.index,
      [first, last] = bounds.get(pointer.tag) ?? [start, start];
    bounds.set(pointer.tag, [Math.min(first, start), Math.max(last, start)]);
  }
  return bounds;
}

/** One warning for all that could not be followed. */
export function warningsOf({ failures }: Unfolded): string[] {
  if (!failures.length) return [];
  const more = failures.length > 1 ? `, and so for ${failures.length - 1} more` : "";
  return [`only what its log says is known of one stretch${more}: ${failures[0].message}`];
}

/** A segment with its logs and stubs replaced by what they stand for. */
export async function unfold(segment: Segment, sources: SourceReader): Promise<Unfolded> {
  const unfolder = new Unfolder(sources);
  return { segments: await unfolder.unfold(segment, false), failures: unfolder.failures };
}

/** For each item of a segment, what it stands for. Undefined if it is an original itself, or cannot be followed. */
export function unfoldEach(segment: Segment, sources: SourceReader): Promise<(Segment[] | undefined)[]> {
  return new Unfolder(sources).unfoldEach(segment);
}

/**
 * All that a session has folded or stubbed. What was dropped is not among it, since nothing points there.
 */
export async function foldedBy(session: Session, sources: SourceReader): Promise<Unfolded> {
  const items = new Map(threadItems(session).map((item) => [item.place.block, item]));
  const all = threadPlaces(session).flatMap((place) =>
    items.get(place.block) ?? (place.block.stubbed ? { place } : [])
  );
  const unfolder = new Unfolder(sources);
  return { segments: await unfolder.unfold({ session, items: all }, true), failures: unfolder.failures };
}

/** The steps that the client has summarised, in this session or in one that it was trimmed from. */
export async function summarisedBefore(session: Session, sources: SourceReader): Promise<Unfolded> {
  const branch = currentBranch(session), summary = branch.findLastIndex(isSummary);
  const unfolder = new Unfolder(sources), parts: Segment[][] = [], seen = new Set<string>();
  const own = branch.slice(0, Math.max(0, summary)).filter(({ live }) => !live);
  let part: Earlier | undefined = { session, messages: own };
  while (part) {
    const items = stepsOf(part.messages).filter(({ call }) => call).map((step) => ({ place: placeOf(step), step }));
    parts.push(await unfolder.unfold({ session: part.session, items }, false));
    const key: string = `${part.session.path} ${part.session.messages.length}`;
    part = part.isFirst || seen.has(key) ? undefined : await compactedHistory(part.session, sources.options);
    seen.add(key);
  }
  return { segments: parts.reverse().flat(), failures: unfolder.failures };
}

function pointersOf(session: Session, { place, step }: Item): Pointer[] {
  const log = step && logOf(session, step);
  const words = log?.recalls ?? referencesOutsideLogs(session, place);
  return words.flatMap((word) => parsePointer(word) ?? []);
}

/** The reference of a stub, or those of a list that pare 0.1 wrote. */
export function referencesOutsideLogs(session: Session, place: Place): string[] {
  if (place.block.stubbed) {
    const text = blockText(session, place);
    return /`pare recall (\S+)`/.exec(text.slice(text.lastIndexOf(STUB_MARK)))?.slice(1) ?? [];
  }
  if (place.block.use !== "note") return [];
  return readList(blockText(session, place)).flatMap(({ reference }) => reference ?? []);
}
