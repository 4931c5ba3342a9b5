import { PareError } from "../errors.ts";
import type { Json } from "../jsonl/json.ts";
import { contextTokens } from "../model/context_tokens.ts";
import { type Edit, editOf } from "../model/edit.ts";
import type { Compactor, History } from "../model/extension.ts";
import type { Selection } from "../model/selection.ts";
import type { Session } from "../model/session.ts";
import { BudgetError } from "../pick/stale/budget_error.ts";
import { fitBudget } from "../pick/stale/fit_budget.ts";
import { pickStale, type TrimOptions } from "../pick/stale/pick_stale.ts";
import { pairClosure } from "../plan/pair_closure.ts";
import { completePlan } from "../plan/relink.ts";
import { remainsOf } from "./remains_of.ts";

export interface HistoryOptions extends Pick<TrimOptions, "keep" | "keepTools"> {
  /** The most context tokens that the history may have. */
  readonly limit?: number;
  /** What the extension says that the client has in memory. */
  readonly held?: Json;
  /** What to apply in place of a trim. */
  readonly selection?: readonly Selection[];
}

export interface HistoryRecord {
  readonly path: string;
  readonly session_id: string;
  /** `trimmed`: the history can replace the client's. `unchanged`: it is hardly smaller. `too-large`: it exceeds the limit. */
  readonly outcome: "trimmed" | "unchanged" | "too-large";
  readonly context_tokens_before: number;
  readonly context_tokens_after: number;
  readonly limit: number | null;
  /** In the form that the agent's extension hands to its client. */
  readonly history: Json;
}

/** A history that keeps more than this share would soon be compacted again. */
const HARDLY_SMALLER = 0.95;

/**
 * The history that a default trim would leave, cut further if it exceeds the limit. Nothing is written. Throws for an
 * agent whose history cannot be replaced.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { readSession } from "../../mod.ts";
 *
 * const record = catHistory(await readSession("testdata/sample.jsonl"), { limit: 50_000 });
 * assert.equal(record.outcome, "trimmed");
 * assert(record.context_tokens_after < record.context_tokens_before / 2);
 * ```
 */
export function catHistory(session: Session, options: HistoryOptions = {}): HistoryRecord {
  const { limit = Infinity, held = {}, selection } = options;
  const { history, tokens } = selection ? historyAfter(session, selection, held) : trimWithin(session, limit, options);
  const before = contextTokens(session, session.thread);
  return {
    path: session.path,
    session_id: session.id,
    outcome: tokens > limit ? "too-large" : tokens > before * HARDLY_SMALLER ? "unchanged" : "trimmed",
    context_tokens_before: before,
    context_tokens_after: tokens,
    limit: options.limit ?? null,
    history,
  };
}

export function compactorOf({ agent }: Pick<Session, "agent">): Compactor {
  const compactor = agent.client.extension?.compactor;
  if (compactor) return compactor;
  throw new PareError("no-compaction", `${agent.label} lets nothing replace its history`, "`pare trim` writes a fork.");
}

/** If nothing fits, the default trim: the agent is to summarise that. */
function trimWithin(session: Session, limit: number, { keep, keepTools, held = {} }: HistoryOptions): History {
  const apply = (edits: readonly Edit[]): History =>
    historyAfter(session, compactorOf(session).spare?.(session, edits, held) ?? edits, held);
  const edits = pickStale(session, { keep, keepTools }), fewerEdits = sparingUnreadResults(session, edits, limit);
  if (fewerEdits.length < edits.length) {
    const withUnread = apply(fewerEdits);
    if (withUnread.tokens <= limit) return withUnread;
  }
  const trimmed = apply(edits);
  if (trimmed.tokens <= limit) return trimmed;
  try {
    return fitBudget(session, { keep, keepTools, budget: limit, fill: 0, leaving: "answers" }, apply);
  } catch (error) {
    if (!(error instanceof BudgetError)) throw error;
  }
  return trimmed;
}

/** The edits without those that shorten results which the model is about to read, unless these fill half of the limit. */
function sparingUnreadResults(session: Session, edits: readonly Edit[], limit: number): readonly Edit[] {
  const { thread } = session, latest = thread.slice(thread.findLastIndex(({ role }) => role === "assistant") + 1);
  if (contextTokens(session, latest) > limit / 2) return edits;
  const unread = new Set(latest.filter(({ blocks }) => blocks[0]?.kind === "result").map(({ index }) => index));
  return edits.filter(({ op, index }) => op !== "stub" || !unread.has(index));
}

function historyAfter(session: Session, selection: readonly Selection[], held: Json): History {
  const flatten: Edit = editOf(session, session.messages[0], { op: "flatten" }, "not-live");
  const isFlat = selection.some((one) => typeof one !== "number" && one.op === "flatten");
  const { plan } = completePlan(session, pairClosure(session, isFlat ? selection : [flatten, ...selection]));
  return compactorOf(session).history(remainsOf(session, plan), held);
}
