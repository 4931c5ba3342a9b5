import { usualPath } from "../archive/holdings.ts";
import { PareError } from "../errors.ts";
import { type Item, placeOf, placesOfItem } from "../log/items.ts";
import type { BlockKind } from "../model/block.ts";
import { blockText, readParts, threadPlaces } from "../model/bodies.ts";
import { isSpoken } from "../model/describe_message.ts";
import {
  hasTag,
  parseReference,
  type Reference,
  referenceTo,
  stateTag,
  type StepReference,
} from "../model/reference.ts";
import type { Session } from "../model/session.ts";
import { stepAt } from "../model/steps.ts";
import { placesMeant } from "../storage/former_checks.ts";

/** One block of what a reference stands for. */
export type RecalledBlock = {
  readonly index: number;
  readonly block: number;
  readonly kind: BlockKind;
  readonly tool: string | null;
  readonly failed: boolean;
  /** Exactly as it was. For a call, its input. */
  readonly text: string;
  readonly image?: { readonly mediaType: string; readonly base64: string; readonly document?: boolean };
};

/** A step that has been recalled. */
export type RecallRecord = {
  readonly ref: string;
  readonly path: string;
  readonly session_id: string;
  /** The call and its result, or the one block that was stubbed. */
  readonly blocks: readonly RecalledBlock[];
  /** For a name: references to earlier steps that have it too, the latest first. */
  readonly others: readonly string[];
};

/** Items in order, with the session that they lie in. */
export interface Segment {
  readonly session: Session;
  readonly items: readonly Item[];
}

const MOST_OTHERS = 8;

/** Reads a reference as a person or a model may copy it, with its brackets or quotes. */
export function readReference(ref: string): Reference {
  const text = ref.replace(/^[\s[`"'(]+|[\s\]`"'),]+$/g, ""), reference = parseReference(text);
  // An index that has lost its letters would be taken for a name, and give some step that has that number in it.
  if (reference && !/:@?\d+$/.test(text)) return reference;
  throw new PareError(
    "bad-reference",
    `"${ref}" is not a reference`,
    "They look like 479358:812kqz or 479358:83-302, and stand in a fork's logs. To search for words, use --find.",
  );
}

/**
 * What a trim of `source` folded or stubbed under `ref`. Undefined if the message there is not the one that is meant.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { readSession } from "../../mod.ts";
 *
 * const session = await readSession("testdata/sample.jsonl");
 * assert.equal(recall(session, "479358:812kqz"), undefined, "the tag is another session's");
 * ```
 */
export function recall(source: Session, ref: string): RecallRecord | undefined {
  const reference = readReference(ref);
  if (!hasTag(source, reference.tag)) return undefined;
  if ("from" in reference) {
    throw new PareError(
      "bad-reference",
      `${ref} is a range, which can lead to other sessions`,
      "Use `recallReference`.",
    );
  }
  if ("name" in reference) return recallName([liveSegment(source)], ref, reference.name);
  const items = itemsMeant(source, reference);
  return items.length ? recordOf({ session: source, items }, ref) : undefined;
}

/** The step or block that a reference names. By chance, two in one message can have the same check. */
export function itemsMeant(session: Session, reference: StepReference): Item[] {
  const items = placesMeant(session, reference).map((place) => ({
    place,
    step: stepAt(session, place.message, place.at),
  }));
  return [...new Map(items.map((item) => [item.step ?? item.place.block.digest, item])).values()];
}

/** The latest of these items that has `name` as a whole word, with references to those before it. */
export function recallName(segments: readonly Segment[], ref: string, name: string): RecallRecord | undefined {
  const [latest, ...others] = itemsWithName(segments, name).reverse();
  const earlier = others.slice(0, MOST_OTHERS).map(({ session, place }) => referenceTo(stateTag(session), place));
  return latest && recordOf({ session: latest.session, items: [latest] }, ref, earlier);
}

export function itemsWithName(segments: readonly Segment[], name: string): (Item & { session: Session })[] {
  const word = new RegExp(`(?<!\\w)${RegExp.escape(name)}(?!\\w)`);
  return segments.flatMap(({ session, items }) => items.map((item) => ({ ...item, session }))).filter((item) =>
    !isSpoken(item.place.block) && placesOfItem(item).some((place) => word.test(blockText(item.session, place)))
  );
}

/** The steps and injected text that a resume sends. */
export function liveSegment(session: Session): Segment {
  const items = threadPlaces(session).flatMap((place) => {
    const { message, at, block } = place, step = stepAt(session, message, at);
    const counts = step ? placeOf(step).block === block : block.kind === "injected" && block.use !== "note";
    return counts && message.live ? { place, step } : [];
  });
  return { session, items };
}

export function recordOf({ session, items }: Segment, ref: string, others: readonly string[] = []): RecallRecord {
  const blocks = items.flatMap(placesOfItem).map(({ message, at, block }) => ({
    index: message.index,
    block: at,
    kind: block.kind,
    tool: block.tool ?? null,
    failed: block.failed ?? false,
    text: blockText(session, { message, at, block }),
    image: block.kind === "image" ? readParts(session, message)[at]?.image : undefined,
  }));
  return { ref, path: usualPath(session), session_id: session.id, blocks, others };
}
