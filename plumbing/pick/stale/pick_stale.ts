import { contextTokens } from "../../model/context_tokens.ts";
import { type Edit, editOf } from "../../model/edit.ts";
import { MessageSet } from "../../model/message_set.ts";
import { FORGOTTEN, type Session } from "../../model/session.ts";
import { FIRST_HEADING } from "../../plan/fold_notes.ts";
import { checkSession } from "../../read/check_session.ts";
import { previewFork } from "../../write/preview_fork.ts";
import { repairOf } from "../pick_repairs.ts";
import { type Cut, findCuts, type KeepOptions, savingOf } from "./find_cuts.ts";
import { fitBudget } from "./fit_budget.ts";

export interface TrimOptions extends KeepOptions {
  /** Keep as much as fits in this many context tokens. Throws a `BudgetError` if even the least does not fit. */
  readonly budget?: number;
  /** Whether to list the names that would otherwise vanish. By default it does. */
  readonly nameIndex?: boolean;
}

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
  const { budget } = options;
  if (budget === undefined) return editsFor(session, worthwhile(session, findCuts(session, options)));
  const measure = (cuts: readonly Cut[]): number =>
    contextTokens(session, previewFork(session, editsFor(session, cuts)).thread);
  if (measure([]) <= budget) return editsFor(session, []);
  const cuts = worthwhile(session, findCuts(session, { ...options, keep: options.keep ?? 0 }));
  return editsFor(session, fitBudget(session, cuts, budget, measure));
}

/** A few tiny steps cost less than the note that would replace them, and listings alone are not worth a fork. */
function worthwhile(session: Session, cuts: Cut[]): Cut[] {
  let debt = FIRST_HEADING.length / 4 * session.rates.factor;
  for (const cut of cuts) if (cut.step && (debt -= savingOf(session, cut)) < 0) return cuts;
  const others = cuts.filter(({ step }) => !step);
  return others.some(({ reason }) => reason !== "listing") ? others : [];
}

function editsFor(session: Session, cuts: readonly Cut[]): Edit[] {
  const edits = cuts.map(({ operation, reason, place }) => editOf(session, place.message, operation, reason, place.at))
    .concat(mends(session, cuts));
  if (!edits.length && !hasDeadWeight(session)) return [];
  return [editOf(session, session.messages[0], { op: "flatten" }, "not-live"), ...edits];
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
  const kept = new MessageSet(session.messages, session.thread.concat(session.agent.format.flatten(session)));
  return session.messages.some((message) =>
    message.type === FORGOTTEN || (message.role !== "system" && !kept.has(message))
  );
}
