import type { Block } from "../../model/block.ts";
import { blockText } from "../../model/bodies.ts";
import type { LogSize } from "../../model/edit.ts";
import type { Place, Session } from "../../model/session.ts";
import { isLog, logOf } from "../find_logs.ts";
import { isReport, type Item, threadItems } from "../items.ts";
import { outputOf } from "../output_of.ts";
import { DEFAULT_DETAIL } from "../shorten.ts";
import { choosePassages, keysOf, rankSections, type Section } from "./choose_passages.ts";
import { factsOf } from "./facts_of.ts";
import { focusOf } from "./focus_of.ts";
import { type Aged, knownTexts, REACH } from "./known_texts.ts";
import type { State } from "./state.ts";
import { stateIn } from "./state_text.ts";

interface Setting {
  readonly sizes: ReadonlyMap<Block, LogSize>;
  readonly isGone: (place: Place) => boolean;
  /** The most characters that passages may have. */
  readonly most: number;
  /** Lines that need no passage. */
  readonly shown: readonly string[];
}

/**
 * The characters of passages. In logs without excerpts they take about the room that those would, which grows with the
 * steps and the reports.
 */
const ROOM = { perStep: 85, forSteps: 10_000, perReport: 1800, forReports: 9000, least: 400 };
/** The share of that which they get beside the usual excerpts. Those already have much of each report. */
const BESIDE_EXCERPTS = { steps: 0.75, reports: 0.3 };
/** So many of the latest items that stay are searched for what a passage would repeat. */
const COMPARED_ITEMS = 12;
/** A longer result may be shortened. */
const WHOLE_TOKENS = 2000;

/** A budget asks again and again for the same steps. */
const ranked = new WeakMap<Item, { readonly key: string; readonly sections: Section[] }>();

/** The state after `last`, the latest item that is folded. There is none if a log that stays has one. */
export function stateOf(session: Session, last: Item, { sizes, isGone, most, shown }: Setting): State | undefined {
  const items = withAges(session, sizes, isGone),
    before = items.slice(0, items.findIndex(({ place }) => place === last.place) + 1);
  if (items.some(({ step, isFolded }) => step && !isFolded && isLog(step) && stateIn(session, step))) return undefined;
  const steps = before.flatMap(({ step }) => step ?? []), folded = before.filter(({ isFolded }) => isFolded);
  const isUnfinished = items.at(-1)!.place.block.kind !== "answer";
  const facts = { ...factsOf(session, steps, ({ call }) => !sizes.has(call!.block)), isUnfinished };
  const room = Math.min(most, roomOf(session, folded, sizes.get(last.place.block)!));
  if (room < ROOM.least) return { facts, passages: [] };
  const key = `${items.length} ${folded.filter(({ step }) => step).length}`;
  if (ranked.get(last)?.key !== key) {
    const focus = focusOf(session, items);
    ranked.set(last, { key, sections: rankSections(knownTexts(session, before, focus), focus) });
  }
  return {
    facts,
    passages: choosePassages(ranked.get(last)!.sections, room, new Set([...shown, ...keptLines(session, items)])),
  };
}

function roomOf(
  session: Session,
  folded: readonly Aged[],
  { detail = DEFAULT_DETAIL, horizon = Infinity }: LogSize,
): number {
  const steps = Math.min(horizon, folded.reduce((sum, item) => sum + stepsIn(session, item), 0));
  const near = folded.filter(({ age }) => age < Math.min(horizon, REACH.report));
  const reports = near.reduce((sum, item) => sum + reportsIn(session, item), 0);
  const level = detail / DEFAULT_DETAIL;
  const share = (usual: number): number => level > 1 ? usual * level : 1 - (1 - usual) * level;
  return Math.min(ROOM.forSteps, ROOM.perStep * steps) * share(BESIDE_EXCERPTS.steps) +
    Math.min(ROOM.forReports, ROOM.perReport * reports) * share(BESIDE_EXCERPTS.reports);
}

function reportsIn(session: Session, item: Item): number {
  const log = item.step && logOf(session, item.step);
  return log ? log.entries.filter(({ kind }) => kind === "report").length : Number(isReport(item));
}

/** The items that stay or are folded. */
function withAges(session: Session, sizes: Setting["sizes"], isGone: Setting["isGone"]): Aged[] {
  const aged: Aged[] = [];
  let age = 0;
  for (const item of threadItems(session).toReversed()) {
    const { place, step } = item, isFolded = sizes.has(place.block);
    if (!isFolded && isGone(place)) continue;
    aged.push({ place, step, age, isFolded });
    age += stepsIn(session, item);
  }
  return aged.reverse();
}

function stepsIn(session: Session, { place, step }: Item): number {
  if (!step) return Number(place.block.use === "report");
  return logOf(session, step)?.steps ?? 1;
}

function keptLines(session: Session, items: readonly Aged[]): string[] {
  const kept = items.slice(-COMPARED_ITEMS).filter(({ isFolded, place }) =>
    !isFolded && place.block.textTokens < WHOLE_TOKENS
  );
  const texts = kept.map(({ place, step }) => step ? outputOf(session, place) : blockText(session, place));
  return keysOf(texts.join("\n").replace(/^ *\d+[→\t]/gm, "").split("\n"));
}
