import { canNarrate } from "../../log/entries_of.ts";
import { threadItems } from "../../log/items.ts";
import { DEFAULT_DETAIL } from "../../log/shorten.ts";
import { threadPlaces } from "../../model/bodies.ts";
import { type Edit, editOf } from "../../model/edit.ts";
import { type Fault, isMended } from "../../model/fault.ts";
import { MessageSet } from "../../model/message_set.ts";
import { PlaceMap } from "../../model/place_map.ts";
import { FORGOTTEN, type Session } from "../../model/session.ts";
import { checkSession } from "../../read/check_session.ts";
import { repairOf } from "../pick_repairs.ts";
import {
  byPlace,
  type Cut,
  cutOf,
  FOLD,
  foldsList,
  foldsLog,
  inFileOrder,
  isFold,
  tokensOf,
  type Trim,
} from "./cut.ts";
import { findCuts, type KeepOptions } from "./find_cuts.ts";

/** What a trim does without a budget. */
export function usualTrim(session: Session, options: KeepOptions & { readonly nameIndex?: boolean }): Trim {
  const { nameIndex = true } = options;
  return { cuts: worthwhile(session, findCuts(session, options)), detail: nameIndex ? DEFAULT_DETAIL : 0 };
}

/** Steps that come to fewer tokens than this cost less than their log would. */
const LEAST_LOG_TOKENS = 120;

/** Without the folds of tiny stretches. Old logs and listings alone are not worth a fork. */
function worthwhile(session: Session, cuts: readonly Cut[]): Cut[] {
  const least = LEAST_LOG_TOKENS * session.rates.factor + session.rates.perStep, tiny = new Set<Cut>();
  let gains = false;
  for (const stretch of foldsByStretch(session, cuts)) {
    const fresh = stretch.filter((cut) => !foldsLog(cut));
    const tokens = fresh.reduce((sum, { places }) => sum + tokensOf(session, places), 0);
    if (tokens >= least || fresh.some(foldsList)) gains = true;
    else if (fresh.length === stretch.length) stretch.forEach((cut) => tiny.add(cut));
  }
  if (gains) return cuts.filter((cut) => !tiny.has(cut));
  const others = cuts.filter((cut) => !isFold(cut));
  return others.some(({ place }) => place.block.use !== "listing") ? others : [];
}

/** The folds of one turn that no kept step parts. */
function foldsByStretch(session: Session, cuts: readonly Cut[]): Cut[][] {
  const folds = byPlace(session, cuts.filter(isFold)), stretches: Cut[][] = [];
  let previous: Cut | undefined;
  for (const { place, step } of threadItems(session)) {
    if (place.block.kind === "answer") continue;
    const fold = folds.get(step?.call ?? place);
    if (fold && fold.place.message.turn === previous?.place.message.turn) stretches.at(-1)!.push(fold);
    else if (fold) stretches.push([fold]);
    previous = fold;
  }
  return stretches;
}

/** The edits that make a trim, with the mends of what stays. */
export function editsOf(session: Session, { cuts: given, detail, horizon }: Trim): Edit[] {
  const cuts = inFileOrder(given.concat(narrationOf(session, given)));
  const size = { detail: detail === DEFAULT_DETAIL ? undefined : detail, horizon };
  const edits = cuts.map(({ operation, reason, place }) => {
    const sized = operation.op === "fold" ? { ...size, ...operation } : operation;
    return editOf(session, place.message, sized, reason, place.at);
  });
  const repairs = mends(session, cuts);
  if (!edits.length && !repairs.length && !hasUnsentConversation(session)) return [];
  return [editOf(session, session.messages[0], { op: "flatten" }, "not-live")].concat(edits, repairs);
}

/** The folds of what the assistant said on its way to a call that `cuts` fold. A closing answer leads to none. */
export function narrationOf(session: Session, cuts: readonly Cut[]): Cut[] {
  // What stands before an older log was a closing answer, although the word from the background that followed is gone.
  const folded = byPlace(session, cuts.filter((cut) => isFold(cut) && !foldsLog(cut)));
  const narration: Cut[] = [];
  let leadsToFold = false, turn: number | null = null;
  for (const place of threadPlaces(session).toReversed()) {
    const { message, block } = place;
    if (block.kind === "call" || block.use === "note") {
      leadsToFold = folded.has(place);
      turn = message.turn;
    } else if (block.kind === "prompt" || (block.kind === "injected" && block.use !== "reminder")) leadsToFold = false;
    else if (block.kind === "answer" && leadsToFold && !folded.has(place)) {
      leadsToFold = message.turn === turn && !message.fixed && canNarrate(session, place);
      if (leadsToFold) narration.push(cutOf(place, FOLD, "narration"));
    }
  }
  return narration;
}

/** The repairs of errors in what stays. Which branch is meant is for `repair` to settle: a trim keeps what is live. */
function mends(session: Session, cuts: readonly Cut[]): Edit[] {
  const errors = checkSession(session)
    .filter((fault) => fault.severity === "error" && isMended(fault) && fault.code !== "leaf-behind");
  if (!errors.length) return [];
  const removed = new PlaceMap<true>(session);
  for (const { operation, places } of cuts) {
    if (operation.op !== "stub") places.forEach((place) => removed.set(place, true));
  }
  const stays = ({ index, block: at }: Fault): boolean =>
    at === undefined || !removed.has({ message: session.messages[index], at });
  return errors.filter(stays).map((fault) => repairOf(session, fault));
}

/** Whether the file holds conversation that a flat fork would leave out. */
function hasUnsentConversation(session: Session): boolean {
  const kept = new MessageSet(session.messages, session.thread.concat(session.agent.format.flatten(session)));
  return session.messages.some((message) =>
    message.type === FORGOTTEN || (message.role !== "system" && !kept.has(message))
  );
}
