import { PareError } from "../errors.ts";
import type { FindOptions } from "../find/find_session.ts";
import { type Entry, readEntry, toEntry } from "../find/listing/entry.ts";
import { skim } from "../find/listing/skim.ts";
import { stampFile } from "../find/listing/stamp_files.ts";
import { sentTokens } from "../model/meter.ts";
import type { SessionFile } from "../model/session.ts";
import { openSession } from "../read/read_session.ts";
import { type Amount, type Audit, Auditor, Totals } from "./auditor.ts";
import { accountOf, type AccountOptions, findAccounts } from "./find_accounts.ts";
import { loadPriceList } from "./prices.ts";
import { PARTS, type Parts, type Spending, sumOf } from "./spending.ts";

/** Some of a cost. `dollars` leaves out the requests whose price is not known, and is null if that is all of them. */
export interface Portion {
  /** From 0 to 1. A saving is a share of the cost without pare, and can be negative. */
  readonly share: number;
  readonly dollars: number | null;
}

/** What one session cost, or several. Subagents are included. */
export interface CostFigures {
  readonly requests: number;
  /** The sums of the usage records. `input` is what the cache neither gave nor kept. */
  readonly tokens: Readonly<Spending["usage"]>;
  readonly dollars: number | null;
  readonly unpriced_requests: number;
  readonly parts: Readonly<Record<keyof Parts, Portion & { readonly tokens: number }>>;
  readonly subagents: Portion & Pick<CostFigures, "requests" | "tokens">;
  readonly cold_returns: number;
  /** What pare's compactions saved, if there were any. */
  readonly estimated_saved: Portion | null;
  /** What they would have saved, where there were none and the agent allows them. */
  readonly estimated_would_save: Portion | null;
}

export interface SessionCost extends CostFigures, Pick<Entry, "session_id" | "path" | "agent" | "title" | "cwd"> {
  readonly fork_origin: string | null;
  readonly models: readonly string[];
  readonly peak_context_tokens: number;
  readonly compactions: number;
}

/** One request of a session's own conversation. */
export interface TimelinePoint {
  /** RFC 3339. */
  readonly time: string | null;
  readonly context_tokens: number;
  /** An estimate for the other case: without pare if the session has pare's compactions, and else with it. */
  readonly other_context_tokens: number | null;
  readonly cold_return: boolean;
  /** Who made the compaction that came before it. */
  readonly compaction: "pare" | "agent" | null;
}

export interface CostOverview extends CostFigures {
  readonly session_count: number;
  /** Dearest first. */
  readonly sessions: readonly SessionCost[];
}

export interface OverviewOptions extends AccountOptions {
  /** Earlier requests are left out. */
  readonly since?: Date;
  /** Lists only so many sessions. The sums cover all. */
  readonly limit?: number;
}

/** What a session and its subagents cost, request by request. Throws for an agent that records no usage. */
export async function sessionCost(
  file: SessionFile,
  options: FindOptions = {},
): Promise<SessionCost & { readonly timeline: readonly TimelinePoint[] }> {
  const { agent } = file;
  if (!agent.format.meter) throw new PareError("no-usage", `${agent.label} does not record what its requests use`);
  const ends = skim(agent, await openSession(file, true)), entry = toEntry(stampFile(file), ends);
  // A subagent's lines can bear the id of the session that it worked for.
  const ids = entry.is_subagent ? [entry.session_id] : [entry.session_id, ends.about.recordedId ?? entry.session_id];
  const account = await accountOf(file, ids, options);
  const audit = new Auditor([account], await loadPriceList()).audit(account) ??
    { account, totals: new Totals(), models: new Set(), points: [] };
  return { ...recordOf(audit, entry), timeline: timelineOf(audit) };
}

/** What the sessions of every agent cost. A response that forks and copies share counts once, for the oldest file. */
export async function costOverview(options: OverviewOptions = {}): Promise<CostOverview> {
  const since = options.since?.getTime() ?? -Infinity;
  const accounts = await findAccounts(since, options), auditor = new Auditor(accounts, await loadPriceList(), since);
  const weightOf = ({ totals }: Audit): number => sumOf(totals.all.weights);
  const audits = accounts.flatMap((account) => auditor.audit(account) ?? []).sort((a, b) => weightOf(b) - weightOf(a));
  const sessions: SessionCost[] = [];
  for (const audit of audits.slice(0, options.limit)) {
    const { stamped } = audit.account;
    try {
      sessions.push(recordOf(audit, await readEntry(stamped)));
    } catch (error) {
      options.onUnreadable?.(stamped.file.path, error);
    }
  }
  return { session_count: audits.length, ...figuresOf(auditor.totals, audits), sessions };
}

function recordOf(audit: Audit, { session_id, path, agent, title, cwd, fork_origin }: Entry): SessionCost {
  const { models, points, totals, account } = audit;
  return {
    session_id,
    path,
    agent,
    title,
    cwd,
    fork_origin,
    models: [...models],
    ...figuresOf(totals, [audit]),
    peak_context_tokens: points.reduce((most, { request }) => Math.max(most, sentTokens(request)), 0),
    compactions: account.ledger.compactions.length,
  };
}

function figuresOf({ all, subagents, saved, wouldSave, coldReturns }: Totals, audits: readonly Audit[]): CostFigures {
  const weight = sumOf(all.weights), isPriced = all.unpriced < all.requests;
  const portion = (amount: Amount, whole = weight): Portion => ({
    share: whole && rounded(amount.weight / whole),
    dollars: isPriced ? rounded(amount.dollars) : null,
  });
  const parts = PARTS.map((part) => {
    const amount = { weight: all.weights[part], dollars: all.dollars[part] };
    return [part, { tokens: all.tokens[part], ...portion(amount) }];
  });
  const has = (withPare: boolean): boolean => audits.some(({ alternative }) => alternative?.withPare === withPare);
  return {
    requests: all.requests,
    tokens: all.usage,
    dollars: isPriced ? rounded(sumOf(all.dollars)) : null,
    unpriced_requests: all.unpriced,
    parts: Object.fromEntries(parts),
    subagents: {
      requests: subagents.requests,
      tokens: subagents.usage,
      ...portion({ weight: sumOf(subagents.weights), dollars: sumOf(subagents.dollars) }),
    },
    cold_returns: coldReturns,
    estimated_saved: has(false) ? portion(saved, weight + saved.weight) : null,
    estimated_would_save: has(true) ? portion(wouldSave) : null,
  };
}

function rounded(value: number): number {
  return Math.round(value * 1e6) / 1e6;
}

function timelineOf({ points, alternative }: Audit): TimelinePoint[] {
  return points.map(({ request, isCold, compaction }, at) => ({
    time: request.time ? new Date(request.time).toJSON() : null,
    context_tokens: sentTokens(request),
    other_context_tokens: alternative ? Math.round(alternative.tokens[at]) : null,
    cold_return: isCold,
    compaction: compaction ?? null,
  }));
}
