import { type Request, sendsContext, sentTokens } from "../model/meter.ts";
import { type Alternative, estimateSaving, type Point } from "./estimate_saving.ts";
import type { Account } from "./find_accounts.ts";
import type { PriceList } from "./prices.ts";
import type { Ledger } from "./read_ledger.ts";
import { hasShrunk } from "./replay.ts";
import { continuesContext, type Rate, rater, Spending } from "./spending.ts";
import { cacheTermsOf, missedCache, SHORT_LIFETIME } from "./terms.ts";

/** A weight, and the part of it that is known to be dollars. */
export interface Amount {
  weight: number;
  dollars: number;
}

/** The sums of one session, or of all. */
export class Totals {
  readonly all = new Spending();
  readonly subagents = new Spending();
  readonly saved: Amount = { weight: 0, dollars: 0 };
  readonly wouldSave: Amount = { weight: 0, dollars: 0 };
  coldReturns = 0;
}

export interface Audit {
  readonly account: Account;
  readonly totals: Totals;
  readonly models: ReadonlySet<string>;
  readonly points: readonly Point[];
  /** For an agent in which pare compacts. */
  readonly alternative?: Alternative;
}

/** Goes through accounts, and counts each request from `since` on once: for the first account that has it. */
export class Auditor {
  readonly totals = new Totals();
  readonly #counted = new Set<string>();
  readonly #rateOf: (request: Request) => Rate;

  constructor(accounts: readonly Account[], list: PriceList, readonly since: number = -Infinity) {
    this.#rateOf = rater(list, accounts.flatMap(({ ledger }) => ledger.bills));
  }

  /** Undefined if the account has no request left to count. */
  audit(account: Account): Audit | undefined {
    const { ledger, subagents, stamped } = account, totals = new Totals(), counted = new Set<Request>();
    // A session can repeat its subagents' responses with early counters, so their own files go first.
    const ownIds = new Set(
      subagents.length ? ledger.requests.flatMap(({ kind, id }) => kind === "conversation" ? id : []) : [],
    );
    for (const subagent of subagents) this.#count(subagent, totals, counted, ownIds);
    this.#count(ledger, totals, counted, new Set());
    if (!counted.size) return undefined;

    const points = pointsOf(ledger);
    totals.coldReturns = points.filter(({ request, isCold }) => isCold && counted.has(request)).length;
    this.totals.coldReturns += totals.coldReturns;
    const canCompact = points[0]?.request.kind === "conversation" &&
      stamped.file.agent.format.meter!.guidesCompaction;
    const alternative = canCompact ? this.#estimate(ledger, points, totals, counted) : undefined;
    return { account, totals, models: new Set([...counted].flatMap(({ model }) => model ?? [])), points, alternative };
  }

  #count(ledger: Ledger, totals: Totals, counted: Set<Request>, inherited: ReadonlySet<string>): void {
    const restarts = new Set(ledger.compactions.map(({ after }) => after));
    let latest: Request | undefined;
    for (const [at, request] of ledger.requests.entries()) {
      if (restarts.has(at)) latest = undefined;
      const continues = continuesContext(request, ledger.parent !== undefined);
      const before = continues && latest && !hasShrunk(request, latest) ? latest : undefined;
      if (continues) latest = request;
      if (request.time < this.since || this.#counted.has(request.id) || inherited.has(request.id)) continue;
      this.#counted.add(request.id);
      counted.add(request);
      const rate = this.#rateOf(request);
      for (const sums of [totals, this.totals]) {
        sums.all.add(request, before, rate);
        if (request.kind === "subagent") sums.subagents.add(request, before, rate);
      }
    }
  }

  #estimate(ledger: Ledger, points: readonly Point[], totals: Totals, counted: ReadonlySet<Request>): Alternative {
    const requests = points.map(({ request }) => request);
    const largest = requests.reduce((most, request) => sentTokens(request) > sentTokens(most) ? request : most);
    const { prices } = this.#rateOf(largest), terms = cacheTermsOf(ledger.requests.filter(sendsContext), prices);
    const alternative = estimateSaving(points, terms);
    for (const [at, saving] of alternative.savings.entries()) {
      if (!counted.has(requests[at])) continue;
      // A session can change its model.
      const rate = this.#rateOf(requests[at]), weight = saving * rate.prices.input / prices.input;
      for (const sums of [totals, this.totals]) {
        const amount = alternative.withPare ? sums.wouldSave : sums.saved;
        amount.weight += weight;
        if (rate.isKnown) amount.dollars += weight;
      }
    }
    return alternative;
  }
}

function pointsOf({ requests, compactions, parent }: Ledger): Point[] {
  const compacted = new Map(compactions.map(({ after, byPare }) => [after, byPare ? "pare" : "agent"] as const));
  const points: Point[] = [];
  let before: Request | undefined, compaction: Point["compaction"];
  for (const [at, request] of requests.entries()) {
    compaction = compacted.get(at) ?? compaction;
    if (!continuesContext(request, parent !== undefined)) continue;
    const isCold = before !== undefined && request.time - before.time > SHORT_LIFETIME && missedCache(request, before);
    before = request;
    if (request.kind === "warming") continue;
    points.push({ request, isCold: isCold && !compaction, compaction });
    compaction = undefined;
  }
  return points;
}
