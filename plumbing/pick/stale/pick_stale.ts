import { buildFork } from "../../fork/build_fork.ts";
import { contextTokens } from "../../model/context_tokens.ts";
import type { Edit } from "../../model/edit.ts";
import type { Session } from "../../model/session.ts";
import { completePlan } from "../../plan/complete_plan.ts";
import { pairClosure } from "../../plan/pair_closure.ts";
import type { CompletePlan } from "../../plan/relink.ts";
import type { KeepOptions } from "./find_cuts.ts";
import { fitBudget } from "./fit_budget.ts";
import { editsOf, usualTrim } from "./usual_trim.ts";

/** How much a trim keeps. */
export interface TrimOptions extends KeepOptions {
  /** Keep as much as fits in this many context tokens. Throws a `BudgetError` if even the least does not fit. */
  readonly budget?: number;
  /** Whether logs have excerpts of what they fold, as they do by default. Without, they are bare lists. */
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
 * const folds = (keep: number) => pickStale(session, { keep }).filter(({ reason }) => reason === "old-step").length;
 * assert.equal(folds(0) - folds(4), 4);
 * ```
 */
export function pickStale(session: Session, options: TrimOptions = {}): Edit[] {
  if (options.budget === undefined) return editsOf(session, usualTrim(session, options));
  return planStale(session, options, (edits) => completePlan(session, pairClosure(session, edits))).selection;
}

/** What `pickStale` selects, and what `complete` makes of that. A budget is measured on that plan, which is made once. */
export function planStale<Planned extends CompletePlan>(
  session: Session,
  options: TrimOptions,
  complete: (selection: Edit[]) => Planned,
): { selection: Edit[]; planned: Planned } {
  const { budget } = options;
  if (budget === undefined) {
    const selection = pickStale(session, options);
    return { selection, planned: complete(selection) };
  }
  return fitBudget(session, { ...options, budget, fill: budget, leaving: ["answer"] }, (selection) => {
    const planned = complete(selection), fork = selection.length ? buildFork(session, planned.plan).session : session;
    return { selection, planned, tokens: contextTokens(session, fork.thread) };
  });
}
