import { contextTokens, sessionRates } from "../../model/context_tokens.ts";
import { type Edit, editOf } from "../../model/edit.ts";
import { MessageSet } from "../../model/message_set.ts";
import { FORGOTTEN, type Session } from "../../model/session.ts";
import { FIRST_HEADING } from "../../plan/add_notes.ts";
import { checkSession } from "../../read/check_session.ts";
import { previewFork } from "../../write/preview_fork.ts";
import { repairOf } from "../pick_repairs.ts";
import { type Cut, findCuts, type KeepOptions, savingOf, tokensOf } from "./find_cuts.ts";
import { BudgetError, fitBudget } from "./fit_budget.ts";
import { nameIndex } from "./name_index.ts";

export interface TrimOptions extends KeepOptions {
  /** Keep as much as fits in this many context tokens. Throws a `BudgetError` if even the least does not fit. */
  readonly budget?: number;
  /** Whether to list the names that would otherwise vanish. By default it does. */
  readonly nameIndex?: boolean;
}

/** The name index takes at most this many cl100k tokens, and at most this share of what is cut. */
const INDEX = { tokens: 1350, share: 0.04 };

/**
 * The edits that `trim` requests, or none if there is nothing to gain.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { readSession } from "../../../mod.ts";
 *
 * const session = await readSession("testdata/sample.jsonl");
 * const folds = (keep: number) => pickStale(session, { keep }).filter(({ op }) => op === "fold").length;
 * assert.equal(folds(0) - folds(4), 4);
 * ```
 */
export function pickStale(session: Session, options: TrimOptions = {}): Edit[] {
  const { budget } = options, indexed = options.nameIndex !== false;
  if (budget === undefined) return editsFor(session, worthwhile(session, findCuts(session, options)), indexed);
  const measure = (cuts: readonly Cut[], withIndex: boolean): number =>
    contextTokens(session, previewFork(session, editsFor(session, cuts, withIndex)).thread);
  if (measure([], false) <= budget) return editsFor(session, [], false);
  const cuts = worthwhile(session, findCuts(session, { ...options, keep: options.keep ?? 0 }));
  const fit = (withIndex: boolean): Edit[] =>
    editsFor(session, fitBudget(session, cuts, budget, (some) => measure(some, withIndex)), withIndex);
  try {
    return fit(indexed);
  } catch (error) {
    if (error instanceof BudgetError && indexed) return fit(false);
    throw error;
  }
}

/** A few tiny steps cost less than the note that would replace them, and listings alone are not worth a fork. */
function worthwhile(session: Session, cuts: Cut[]): Cut[] {
  let debt = FIRST_HEADING.length / 4 * sessionRates(session).factor;
  for (const cut of cuts) if (cut.step && (debt -= savingOf(session, cut)) < 0) return cuts;
  const others = cuts.filter(({ step }) => !step);
  return others.some(({ reason }) => reason !== "listing") ? others : [];
}

function editsFor(session: Session, cuts: readonly Cut[], indexed: boolean): Edit[] {
  const edits = cuts.map(({ operation, reason, place }) => editOf(session, place.message, operation, reason, place.at))
    .concat(indexed ? indexNote(session, cuts) : [], mends(session, cuts));
  if (!edits.length && !hasDeadWeight(session)) return [];
  return [editOf(session, session.messages[0], { op: "flatten" }, "not-live"), ...edits];
}

/** The note with the names that these cuts would make vanish, if there are any. */
export function indexNote(session: Session, cuts: readonly Cut[]): Edit[] {
  const last = cuts.findLast(({ step }) => step) ?? cuts.findLast(({ operation }) => operation.op !== "drop");
  if (!last) return [];
  const cut = cuts.reduce((sum, { places }) => sum + tokensOf(session, places), 0) / sessionRates(session).factor;
  const text = nameIndex(session, cuts, Math.min(INDEX.tokens, cut * INDEX.share));
  return text ? [editOf(session, last.places.at(-1)!.message, { op: "note", text }, "name-index")] : [];
}

/** The repairs of errors in what stays. Which branch is meant is for `repair` to settle: a trim keeps what is live. */
function mends(session: Session, cuts: readonly Cut[]): Edit[] {
  const errors = checkSession(session).filter(({ severity, code }) => severity === "error" && code !== "leaf-behind");
  if (!errors.length) return [];
  const removed = new Set(
    cuts.flatMap(({ operation, places }) => operation.op === "stub" ? [] : places.map(({ block }) => block)),
  );
  return errors.filter(({ index, block }) => block === undefined || !removed.has(session.messages[index].blocks[block]))
    .map((fault) => repairOf(session, fault));
}

/** Whether the file holds conversation that a flat fork would leave out. */
function hasDeadWeight(session: Session): boolean {
  const kept = new MessageSet(session.messages, session.thread.concat(session.agent.flatten(session)));
  return session.messages.some((message) =>
    message.type === FORGOTTEN || (message.role !== "system" && !kept.has(message))
  );
}
