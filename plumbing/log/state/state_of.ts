import { blockText } from "../../model/bodies.ts";
import type { Session } from "../../model/session.ts";
import { logOf } from "../find_logs.ts";
import { type Folds, isLost, type Item, threadItems } from "../items.ts";
import { outputOf } from "../output_of.ts";
import { choosePassages, keysOf, rankSections, type Room, type Section } from "./choose_passages.ts";
import { factsOf } from "./facts_of.ts";
import { focusOf } from "./focus_of.ts";
import { type Aged, knownTexts } from "./known_texts.ts";
import { stateIn, type WorkState } from "./state.ts";

/** In characters. */
const LEAST_ROOM = 400;
/** So many of the latest items that stay are searched for what a passage would repeat. */
const COMPARED_ITEMS = 12;
/** A longer result may be shortened. */
const WHOLE_TOKENS = 2000;

/** A budget asks again and again for the same steps. */
const ranked = new WeakMap<Item, { readonly key: string; readonly sections: Section[] }>();

/**
 * The state after `last`, the latest item that is folded. There is none if a log that stays has one. The lines that are
 * `shown` need no passage.
 */
export function stateOf(
  session: Session,
  last: Item,
  folds: Folds,
  room: Room,
  shown: string[],
): WorkState | undefined {
  const items = withAges(session, folds);
  if (items.some(({ step, isFolded }) => step && !isFolded && stateIn(session, step))) return undefined;
  const before = items.slice(0, items.findLastIndex(({ place }) => place === last.place) + 1);
  const steps = before.filter(({ step }) => step).map(({ step }) => step!);
  const isUnfinished = items.at(-1)!.place.block.kind !== "answer";
  const facts = { ...factsOf(session, steps, ({ call }) => !folds.sizes.has(call!)), isUnfinished };
  if (room.total < LEAST_ROOM) return { facts, passages: [] };
  // What is dropped must not be quoted from the sections of another plan.
  const dropped = threadItems(session).filter(({ place }) => isLost(folds, place));
  const folded = before.filter(({ step, isFolded }) => step && isFolded);
  const key = `${folded.length} ${dropped.map(({ place }) => `${place.message.index}.${place.at}`)}`;
  if (ranked.get(last)?.key !== key) {
    const focus = focusOf(session, items);
    ranked.set(last, { key, sections: rankSections(knownTexts(session, before, focus), focus) });
  }
  const repeated = [...shown, ...keptLines(session, items)];
  return { facts, passages: choosePassages(ranked.get(last)!.sections, room, repeated) };
}

/** The items that stay or are folded. */
function withAges(session: Session, folds: Folds): Aged[] {
  const aged: Aged[] = [];
  let age = 0;
  for (const { place, step } of threadItems(session).toReversed()) {
    if (isLost(folds, place)) continue;
    aged.push({ place, step, age, isFolded: folds.sizes.has(place) });
    if (step) age += logOf(session, step)?.steps ?? 1;
    else if (place.block.use === "report") age++;
  }
  return aged.reverse();
}

function keptLines(session: Session, items: readonly Aged[]): string[] {
  const kept = items.slice(-COMPARED_ITEMS).filter(({ isFolded, place }) =>
    !isFolded && place.block.textTokens < WHOLE_TOKENS
  );
  const texts = kept.map(({ place, step }) => step ? outputOf(session, place) : blockText(session, place));
  return keysOf(texts.join("\n").replace(/^ *\d+[→\t]/gm, "").split("\n"));
}
