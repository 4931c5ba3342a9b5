import { PareError } from "../errors.ts";
import type { Json } from "../jsonl/json.ts";
import { isLog } from "../log/find_logs.ts";
import { threadPlaces } from "../model/bodies.ts";
import { additionTokens, contextTokens } from "../model/context_tokens.ts";
import type { Edit } from "../model/edit.ts";
import type { Compactor, History } from "../model/extension.ts";
import { isRemoved, type Plan } from "../model/plan.ts";
import type { Selection } from "../model/selection.ts";
import type { Message, Place, Session } from "../model/session.ts";
import { threadSteps } from "../model/steps.ts";
import type { KeepOptions } from "../pick/stale/find_cuts.ts";
import { BudgetError, fitBudget, type FitOptions, type Reader } from "../pick/stale/fit_budget.ts";
import { remainsOf } from "./remains_of.ts";

/** What a compaction is to leave. */
export interface HistoryOptions extends KeepOptions {
  /** The share of the window: the most context tokens that the history may have, with its summary. */
  readonly limit?: number;
  /** What the client sends besides, such as its system prompt and tools. The history leaves room for it if it can. */
  readonly overhead?: number;
  /** A fresh summary. It opens the history, in place of any older one. */
  readonly summary?: string;
  /** The client has a fresh summary, and places it itself. */
  readonly summarised?: boolean;
  /** The id of a message. All that follows it stays whole, as a summary's writer has not seen it. */
  readonly wholeAfter?: string;
  /** No summary is to be had, so a history above the limit will do if it is much smaller than the present one. */
  readonly lastResort?: boolean;
  /** What the extension says that the client has in memory. */
  readonly held?: Json;
  /** What to apply in place of a trim. */
  readonly selection?: readonly Selection[];
}

/** What `cat-history` prints. */
export type HistoryRecord = {
  readonly path: string;
  readonly session_id: string;
  /**
   * `trimmed`: the history can replace the client's. `unchanged`: it is hardly smaller, or `wholeAfter` has left the
   * conversation. `too-large`: it exceeds the limit.
   */
  readonly outcome: "trimmed" | "unchanged" | "too-large";
  readonly context_tokens_before: number;
  readonly context_tokens_after: number;
  readonly limit: number | null;
  readonly summarised: boolean;
  /** What stays word for word, and what has to be recalled from now on. */
  readonly kept: Tally;
  readonly folded: Tally;
  /** In the form that the agent's extension hands to its client. */
  readonly history: Json;
};

interface PlannedHistory extends History {
  readonly plan: Plan;
}

/** A history that keeps more than this share would soon be compacted again. */
const HARDLY_SMALLER = 0.95;
const MUCH_SMALLER = 0.7;
/** A greater gap between the estimate and the usage has another cause than the tokenizer. */
const LOWEST_ESTIMATE = 0.6;
/** With no summary, the record keeps more than a trim does, up to this many tokens. More gains little in the exams. */
const RECORD_ALONE = 50_000;

/**
 * The history that a compaction leaves: the summary if there is one, and then the record, within the limit. No prompt
 * or answer leaves without a summary. Nothing is written. Throws for an agent whose history cannot be replaced.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { readSession } from "../../mod.ts";
 *
 * const record = catHistory(await readSession("testdata/sample.jsonl"), { limit: 50_000, summary: "All is well." });
 * assert.equal(record.outcome, "trimmed");
 * assert(record.context_tokens_after < record.context_tokens_before / 2);
 * ```
 */
export function catHistory(session: Session, options: HistoryOptions = {}): HistoryRecord {
  const { limit = Infinity, summary, summarised = summary !== undefined, selection } = options;
  const before = contextTokens(session, session.thread), whole = wholeMessages(session, options);
  const summaryTokens = summary === undefined ? 0 : additionTokens(session, { kind: "note", text: summary });
  const wholeTokens = contextTokens(session, whole ?? []);

  const fits = fitsToTry(session, { ...options, summarised }, { before, summaryTokens, wholeTokens });
  const built = selection || !whole
    ? historyAfter(session, selection ?? [], options)
    : recordWithin(session, fits, whole, options);

  const after = built.tokens + summaryTokens + (built.resent ?? 0);
  // What the client itself would keep is no reason to give the record up.
  const counted = built.tokens - (summarised || options.wholeAfter ? wholeTokens : 0);
  const willDo = counted <= limit || (options.lastResort && after < before * MUCH_SMALLER);
  let outcome: HistoryRecord["outcome"] = "trimmed";
  if (whole && !willDo) outcome = "too-large";
  else if (!whole || (!summarised && after > before * HARDLY_SMALLER)) outcome = "unchanged";
  return {
    path: session.path,
    session_id: session.id,
    outcome,
    context_tokens_before: before,
    context_tokens_after: after,
    limit: options.limit ?? null,
    summarised,
    ...tallyOf(session, built.plan),
    history: built.history,
  };
}

/**
 * The part of the tokens that the provider has counted which pare's estimate accounts for, if that is too low. An
 * unknown model's tokenizer can make a third more of the same text.
 */
function accountedFor({ about: { usage = 0 } }: Session, estimate: number, { overhead }: HistoryOptions): number {
  if (overhead === undefined || usage - overhead <= estimate) return 1;
  return Math.max(LOWEST_ESTIMATE, estimate / (usage - overhead));
}

export function compactorOf({ agent }: Pick<Session, "agent">): Compactor {
  const compactor = agent.extension?.compactor;
  if (compactor) return compactor;
  throw new PareError("no-compaction", `${agent.label} lets nothing replace its history`, "`pare trim` writes a fork.");
}

/** The end of the thread that no trim touches. Undefined if the message that it follows has left the thread. */
function wholeMessages(
  session: Session,
  { wholeAfter, held = {}, limit = Infinity }: HistoryOptions,
): Message[] | undefined {
  const { thread } = session;
  if (wholeAfter === undefined) {
    // The model is about to read these results.
    const latest = thread.slice(thread.findLastIndex(({ role }) => role === "assistant") + 1);
    const unread = latest.filter(({ blocks }) => blocks[0]?.kind === "result");
    return contextTokens(session, unread) > limit / 2 ? [] : unread;
  }
  const id = compactorOf(session).lastWritten?.(session, held, wholeAfter) ?? wholeAfter;
  const at = thread.findLastIndex((message) => message.id === id);
  return at < 0 ? undefined : thread.slice(at + 1);
}

/**
 * The sizes to try for the record, the best first. Each is for all but the messages that stay whole. Beside a summary,
 * logs have no excerpts, and old answers and then old prompts may leave. Without one they all stay.
 */
function fitsToTry(
  session: Session,
  options: HistoryOptions,
  { before, summaryTokens, wholeTokens }: { before: number; summaryTokens: number; wholeTokens: number },
): FitOptions[] {
  const { limit = Infinity, overhead = 0, summarised } = options;
  const share = (limit - Math.min(overhead, limit / 3)) * accountedFor(session, before, options);
  if (summarised) {
    // However long the summary and the latest work are, the record has a third of the share.
    const budget = Math.max(share - summaryTokens - wholeTokens, share / 3);
    // A fresh summary covers the whole thread, and takes the place of any older one.
    const reader: Reader = { rates: session.rates, gets: ({ use }) => use !== "summary" };
    return [{ budget, fill: 0, leaving: ["answer", "prompt"], nameIndex: false, reader }];
  }
  const fill = Math.min(RECORD_ALONE, before / 2, share) - wholeTokens;
  // If the prompts and answers alone exceed the share, the logs gain nothing by giving up their lines.
  const sizes = new Set([Math.min(RECORD_ALONE, limit), limit, Infinity]);
  const budgets = [...sizes].map((size) => size - Math.min(wholeTokens, size / 2));
  return budgets.map((budget) => ({ budget, fill: Math.min(fill, budget), leaving: [] }));
}

/** The history for the first size that can be met, or else the least that was tried last. */
function recordWithin(
  session: Session,
  fits: readonly FitOptions[],
  whole: readonly Message[],
  options: HistoryOptions,
): PlannedHistory {
  const { keep, keepTools, held = {} } = options, compactor = compactorOf(session);
  const spared = new Set(whole.map(({ index }) => index)), wholeTokens = contextTokens(session, whole);
  let latest: PlannedHistory | undefined;
  const build = (edits: readonly Edit[]): { tokens: number; built: PlannedHistory } => {
    const adjusted = compactor.adjust?.(session, edits, held) ?? edits;
    const allowed = adjusted.filter(({ op, index }) => (op !== "fold" && op !== "stub") || !spared.has(index));
    latest = historyAfter(session, allowed, options, whole);
    return { tokens: latest.tokens + (latest.margin ?? 0) - wholeTokens, built: latest };
  };
  for (const fit of fits) {
    try {
      return fitBudget(session, { ...fit, keep, keepTools }, build).built;
    } catch (error) {
      if (!(error instanceof BudgetError)) throw error;
    }
  }
  return latest!;
}

function historyAfter(
  session: Session,
  selection: readonly Selection[],
  { summary, held = {} }: HistoryOptions,
  whole?: readonly Message[],
): PlannedHistory {
  const remains = remainsOf(session, selection, { summary, whole });
  return { ...compactorOf(session).history(remains, held), plan: remains.plan };
}

/** How much of a conversation there is. An answer is the assistant's last word before the next prompt. */
export type Tally = {
  prompts: number;
  answers: number;
  steps: number;
};

/** What a plan keeps of the thread, and what it folds. Logs are not counted. */
function tallyOf(session: Session, plan: Plan): { kept: Tally; folded: Tally } {
  const kept = { prompts: 0, answers: 0, steps: 0 }, folded = { ...kept };
  const tallyFor = ({ message, at }: Place): Tally => isRemoved(plan, message, at) ? folded : kept;
  const said = threadPlaces(session).filter(({ block: { kind } }) =>
    kind === "prompt" || kind === "answer" || kind === "call"
  );
  for (const [at, place] of said.entries()) {
    const { kind } = place.block, following = said[at + 1]?.block.kind ?? "prompt";
    if (kind === "prompt") tallyFor(place).prompts++;
    else if (kind === "answer" && following === "prompt") tallyFor(place).answers++;
  }
  for (const step of threadSteps(session)) if (step.call && !isLog(step)) tallyFor(step.call).steps++;
  return { kept, folded };
}
