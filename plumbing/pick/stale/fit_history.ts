import type { Edit } from "../../model/edit.ts";
import type { Session } from "../../model/session.ts";
import type { KeepOptions } from "./find_cuts.ts";
import { fitBudget, type FitOptions } from "./fit_budget.ts";

export interface HistoryFit extends KeepOptions {
  /** The most context tokens that the history may have. */
  readonly budget: number;
  /** If the usual trim leaves fewer tokens than this, more is kept. */
  readonly fill?: number;
  /** A fresh summary covers the whole thread, and takes the place of any older one. */
  readonly summarised?: boolean;
}

/**
 * What `build` makes of the trim for a compaction. Beside a summary, logs have no excerpts, and old answers and then old
 * prompts may leave. Without one they all stay, and a `BudgetError` says if they do not fit.
 */
export function fitHistory<Built extends { readonly tokens: number }>(
  session: Session,
  { fill = 0, summarised, ...options }: HistoryFit,
  build: (edits: Edit[]) => Built,
): Built {
  const alone: FitOptions = { ...options, fill: Math.min(fill, options.budget), leaving: "nothing" };
  if (!summarised) return fitBudget(session, alone, build);
  const reader: FitOptions["reader"] = { rates: session.rates, gets: ({ use }) => use !== "summary" };
  return fitBudget(session, { ...alone, leaving: "answers and prompts", nameIndex: false, reader }, build);
}
