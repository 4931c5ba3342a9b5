import { previewFork } from "../../fork/build_fork.ts";
import { contextTokens } from "../../model/context_tokens.ts";
import type { Edit } from "../../model/edit.ts";
import type { Session } from "../../model/session.ts";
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
  const { budget } = options;
  if (budget === undefined) return editsOf(session, usualTrim(session, options));
  const measure = (edits: Edit[]): { edits: Edit[]; tokens: number } => ({
    edits,
    tokens: contextTokens(session, previewFork(session, edits).thread),
  });
  return fitBudget(session, { ...options, budget, fill: budget, leaving: "answers" }, measure).edits;
}
