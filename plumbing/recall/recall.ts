import { PareError } from "../errors.ts";
import type { BlockKind, Part } from "../model/block.ts";
import { blockText, placesOf, readParts } from "../model/bodies.ts";
import { checkOf, parseReference, type Reference, referenceTo, tagOf } from "../model/reference.ts";
import type { Place, Session } from "../model/session.ts";
import { placesOfStep, stepAt } from "../model/steps.ts";
import type { IndexOptions } from "../read/index_session.ts";

export interface RecalledBlock {
  readonly index: number;
  readonly block: number;
  readonly kind: BlockKind;
  readonly tool: string | null;
  readonly failed: boolean;
  /** Exactly as it was. For a call, its input. */
  readonly text: string;
  readonly image?: Part["image"];
}

export interface RecallRecord {
  readonly ref: string;
  readonly path: string;
  readonly session_id: string;
  /** The call and its result, or the one block that was stubbed. */
  readonly blocks: readonly RecalledBlock[];
  /** For a name: references to earlier steps that have it too, the latest first. */
  readonly others: readonly string[];
}

const MOST_OTHERS = 8;
const PAGE_LINES = 64;

/** Reads a reference as a person or a model may copy it, with its brackets or quotes. */
export function readReference(ref: string): Reference {
  const reference = parseReference(ref.replace(/^[\s[`"'(]+|[\s\]`"'),]+$/g, ""));
  if (reference) return reference;
  throw new PareError(
    "bad-reference",
    `"${ref}" is not a reference`,
    "They look like 479358:812kqz, and stand in a fork's notes.",
  );
}

/** What a trim of `source` folded or stubbed under `ref`. Undefined if the message there is not the one that is meant. */
export function recall(source: Session, ref: string): RecallRecord | undefined {
  const reference = readReference(ref), tag = tagOf(source.id);
  if (reference.tag !== tag) return undefined;
  const [found, ...others] = "name" in reference
    ? mentionsOf(source, reference.name)
    : placesOf(source.messages.slice(reference.index, reference.index + 1)).filter(({ block }) =>
      checkOf(block) === reference.check
    );
  if (!found) return undefined;
  const step = stepAt(source, found.message, found.at);
  const blocks = (step ? placesOfStep(step) : [found]).map(({ message, at, block }) => {
    const text = blockText(source, { message, at, block }), image = readParts(source, message)[at]?.image;
    return {
      index: message.index,
      block: at,
      kind: block.kind,
      tool: block.tool ?? null,
      failed: block.failed ?? false,
      text,
      image,
    };
  });
  const earlier = "name" in reference ? others.map((place) => referenceTo(tag, place)) : [];
  return { ref, path: source.path, session_id: source.id, blocks, others: earlier };
}

/**
 * What `recall` finds for each of `refs` in a session that `read` reads. The lines around a reference nearly always hold
 * its whole step, and then no others are parsed.
 */
export async function recallFrom(
  read: (options: IndexOptions) => Promise<Session>,
  refs: readonly string[],
): Promise<RecallRecord[]> {
  const indices = refs.map(readReference).flatMap((reference) => "index" in reference ? reference.index : []);
  const recallAll = (session: Session): RecallRecord[] => refs.flatMap((ref) => recall(session, ref) ?? []);
  if (indices.length === refs.length) {
    // The first lines say which session it is.
    const pages = new Set([0, ...indices.map(pageOf).flatMap((page) => [page - 1, page, page + 1])]);
    const near = recallAll(await read({ only: (index) => pages.has(pageOf(index)) }));
    if (near.filter(isWholeStep).length === refs.length) return near;
  }
  return recallAll(await read({}));
}

function pageOf(index: number): number {
  return Math.floor(index / PAGE_LINES);
}

function isWholeStep({ blocks }: RecallRecord): boolean {
  return blocks[0].kind === "call" && blocks.length > 1;
}

/** The latest steps and injected blocks that have `name` as a whole word. */
function mentionsOf(session: Session, name: string): Place[] {
  const word = new RegExp(`(?<!\\w)${name.replace(/\W/g, "\\$&")}(?!\\w)`), found = new Map<unknown, Place>();
  for (const place of placesOf(session.messages).reverse()) {
    const { kind, use } = place.block, step = stepAt(session, place.message, place.at);
    if (!(step || (kind === "injected" && use !== "note")) || found.has(step)) continue;
    if (word.test(blockText(session, place)) && found.set(step ?? place, place).size > MOST_OTHERS) break;
  }
  return [...found.values()];
}
