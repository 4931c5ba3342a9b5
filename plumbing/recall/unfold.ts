import { PareError } from "../errors.ts";
import { logOf } from "../log/find_logs.ts";
import { isFoldableText, type Item, placeOf, placesOfItem } from "../log/items.ts";
import { readList } from "../log/read_list.ts";
import { blockText, contentOf, hashOf, placesOf } from "../model/bodies.ts";
import { isSpoken } from "../model/describe_message.ts";
import { STUB_MARK } from "../model/note.ts";
import { parsePointer, type Pointer, referenceText, tagOf } from "../model/reference.ts";
import type { Message, Place, Session } from "../model/session.ts";
import { stepsOf } from "../model/steps.ts";
import { isSummary } from "../read/current_branch.ts";
import { partsOf } from "./compacted_history.ts";
import type { Segment } from "./recall.ts";
import type { SourceReader } from "./source_reader.ts";

/** Originals, in order. What could not be followed stays as the log or stub that stood for it. */
export interface Unfolded {
  readonly segments: readonly Segment[];
  /** Why some could not. */
  readonly failures: readonly PareError[];
}

/** Follows logs, stubs and the lists of pare 0.1 to what they stand for, through every earlier trim. */
export class Unfolder {
  readonly failures: PareError[] = [];
  /** Tool output can imitate a stub, and so lead in a circle. */
  readonly #followed = new Set<string>();

  constructor(readonly sources: SourceReader) {}

  /** A segment with its logs and stubs replaced by what they stand for. */
  async unfold(segment: Segment): Promise<Segment[]> {
    const { session, items } = segment, segments: Segment[] = [];
    // The items since the last log or stub that could be followed.
    let own: Item[] = [];
    for (const [at, originals] of (await this.unfoldEach(segment)).entries()) {
      if (originals) {
        own = [];
        for (const original of originals) segments.push(original);
      } else {
        if (!own.length) segments.push({ session, items: own });
        own.push(items[at]);
      }
    }
    return segments;
  }

  /** For each item, what it stands for. Undefined if it is an original itself, or cannot be followed. */
  async unfoldEach({ session, items }: Segment): Promise<(Segment[] | undefined)[]> {
    const pointers = items.map((item) => pointersOf(session, item)), originals: (Segment[] | undefined)[] = [];
    const byTag = Map.groupBy(pointers.flat().sort((a, b) => startOf(a) - startOf(b)), ({ tag }) => tag);
    // From the latest back, so that the first read of a source is long enough for the others.
    for (const ofItem of pointers.toReversed()) originals.push(await this.#follow(session, ofItem, byTag));
    return originals.reverse();
  }

  async #follow(holder: Session, pointers: Pointer[], byTag: Map<string, Pointer[]>): Promise<Segment[] | undefined> {
    if (!pointers.length) return undefined;
    const segments: Segment[] = [];
    try {
      for (const pointer of pointers) {
        const key = `${holder.path} ${referenceText(pointer)}`;
        if (this.#followed.has(key)) continue;
        this.#followed.add(key);
        const near = byTag.get(pointer.tag)!;
        const segment = await this.sources.lookUp(pointer, holder, [startOf(near[0]), startOf(near.at(-1)!)]);
        for (const original of await this.unfold(segment)) segments.push(original);
      }
    } catch (error) {
      if (!(error instanceof PareError)) throw error;
      this.failures.push(error);
      return undefined;
    }
    return segments;
  }
}

function startOf(pointer: Pointer): number {
  return "from" in pointer ? pointer.from : pointer.index;
}

/** One warning for all that could not be followed. */
export function warningsOf({ failures }: Unfolded): string[] {
  if (!failures.length) return [];
  const more = failures.length > 1 ? `, and so for ${failures.length - 1} more` : "";
  return [`only what its log says is known of one stretch${more}: ${failures[0].message}`];
}

/**
 * All that has left a session's context and was not dropped: what its logs and stubs stand for, and what compactions took,
 * in this session or in one that it was trimmed from. Nothing is there twice.
 */
export async function foldedBy(given: Session, sources: SourceReader): Promise<Unfolded> {
  // Nothing records the state of a session that is only searched, so references into it carry the tag of its id.
  const session = { ...given, cache: { ...given.cache, tag: tagOf(given.id) } };
  const unfolder = new Unfolder(sources), parts: Segment[][] = [];
  const hasLeft = (item: Item): boolean => !item.place.message.live || pointersOf(session, item).length > 0;
  for (const part of await partsOf(session, sources)) {
    const all = itemsAmong(part.session, part.messages), items = part.session === session ? all.filter(hasLeft) : all;
    parts.unshift(await unfolder.unfold({ session: part.session, items }));
  }
  // A compaction repeats the steps that it keeps. What was said is always found: a model cannot tell what of it has left.
  const restated = session.thread.filter((message) => message.restated || isSummary(message));
  const kept = itemsAmong(session, restated).filter(({ place }) => !place.message.restated || !isSpoken(place.block));
  const seen = new Set(kept.map((item) => contentKey(session, item)));
  const isNew = (key: string): boolean => {
    if (seen.has(key)) return false;
    seen.add(key);
    return true;
  };
  return { segments: withOnly(parts.flat(), isNew), failures: unfolder.failures };
}

/** The segments with only those items whose `contentKey` passes the test. */
export function withOnly(segments: readonly Segment[], test: (key: string) => boolean): Segment[] {
  return segments.map(({ session, items }) => ({
    session,
    items: items.filter((item) => test(contentKey(session, item))),
  }));
}

/** The steps of these messages, what was said and reported in them, and what stands for any of that. */
function itemsAmong(session: Session, messages: readonly Message[]): Item[] {
  const steps = new Map(stepsOf(messages).filter(({ call }) => call).map((step) => [placeOf(step).block, step]));
  const counts = (place: Place): boolean =>
    steps.has(place.block) || place.block.stubbed || isFoldableText(session, place);
  return placesOf(messages).filter(counts).map((place) => ({ place, step: steps.get(place.block) }));
}

/** The same for an item and its copy in another session. */
export function contentKey(session: Session, item: Item): string {
  const { kind, callId } = item.place.block;
  return `${kind} ${callId} ${placesOfItem(item).map((place) => hashOf(contentOf(session, place)))}`;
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
