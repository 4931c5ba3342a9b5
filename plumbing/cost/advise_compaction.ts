import { type Request, sendsContext, sentTokens } from "../model/meter.ts";
import type { SessionFile } from "../model/session.ts";
import { openSession } from "../read/read_session.ts";
import { loadPriceList, type Prices, USUAL_PRICES } from "./prices.ts";
import { readLedger } from "./read_ledger.ts";
import { BEST_SIZES, type CompactionKind, type Context, pays, type Sizes, SMALL_CONTEXT, tokensAfter } from "./rule.ts";
import { cacheTermsOf } from "./terms.ts";

/** A boundary between turns, with what the client knows there. The session's usage stands in for the rest. */
export interface TurnBoundary {
  readonly at: "prompt" | "turn-end";
  /** In milliseconds. */
  readonly now?: number;
  /** Whether the cache has expired. */
  readonly cold?: boolean;
  /** Of the cache, in milliseconds. */
  readonly lifetime?: number;
  /** The size of the context. */
  readonly tokens?: number;
  /** The model's prices, in any one unit. */
  readonly prices?: Partial<Prices>;
}

export type Advice = { readonly action: "none" } | {
  readonly action: CompactionKind;
  /** Ends a sentence that starts "pare compacted because". */
  readonly reason: string;
  /** Ends one that starts "This". */
  readonly saving: string;
  readonly tokens_before: number;
  readonly tokens_after: number;
};

const NONE: Advice = { action: "none" };

/** Only so much of a session's end is read. It holds the largest context several times over. */
const TAIL_BYTES = 32 << 20;

/**
 * Whether to trim before a prompt is sent, or to start a summary as a turn ends. `measure` is called at most once, and
 * only if the session's usage alone cannot say no.
 */
export async function adviseCompaction(
  file: SessionFile,
  moment: TurnBoundary,
  measure: (action: CompactionKind) => Sizes | Promise<Sizes>,
): Promise<Advice> {
  const action = moment.at === "prompt" ? "trim" : "summarise";
  if (action === "trim" && moment.cold === false) return NONE;
  const { all, recent } = await contextRequests(file), latest = recent.at(-1);
  const answered = recent.findLast(({ kind }) => kind === "conversation");
  const tokens = moment.tokens ?? (answered ? sentTokens(answered) + answered.output : 0);
  if (tokens < SMALL_CONTEXT) return NONE;

  // A trim pays at any model's prices, so a prompt does not wait for their list.
  const listed = action === "summarise" && answered ? answered : undefined;
  const prices = givenPrices(moment) ?? (listed && (await loadPriceList())(listed)) ?? USUAL_PRICES;
  const terms = cacheTermsOf(all, prices, moment.lifetime);
  const pause = latest?.time ? (moment.now ?? Date.now()) - latest.time : 0;
  if (action === "trim" && !(moment.cold ?? pause > terms.lifetime)) return NONE;

  const carried = recent.map((request) => ({ tokens: sentTokens(request), cached: request.cacheRead }));
  const answers = all.filter(({ kind }) => kind === "conversation"), turns = answers.filter(({ prompted }) => prompted);
  const context: Context = { tokens, carried, turnLength: answers.length / (turns.length || 1), terms };
  if (!pays(action, context, BEST_SIZES)) return NONE;
  const sizes = await measure(action);
  if (!pays(action, context, sizes)) return NONE;

  const after = Math.round(tokensAfter(action, tokens, sizes));
  return {
    action,
    reason: action === "trim"
      ? coldReason(pause)
      : "sending the old steps with every request now costs more than compacting",
    saving: `saves about ${Math.round(100 * (1 - after / tokens))}% of each request's input (an estimate)`,
    tokens_before: tokens,
    tokens_after: after,
  };
}

/** The requests that sent the session's own context, and those of them since the latest compaction. */
async function contextRequests(file: SessionFile): Promise<{ all: Request[]; recent: Request[] }> {
  const { meter } = file.agent.format;
  if (!meter) return { all: [], recent: [] };
  const source = await openSession(file);
  const { requests, compactions } = readLedger(source, meter, Math.max(0, source.size - TAIL_BYTES));
  return { all: requests.filter(sendsContext), recent: requests.slice(compactions.at(-1)?.after).filter(sendsContext) };
}

/** A client gives 0 for a price that it does not know. */
function givenPrices({ prices = {} }: TurnBoundary): Prices | undefined {
  const { input, output, cacheRead, cacheWrite, hourWrite } = prices;
  if (!input || !output) return undefined;
  return {
    input,
    output,
    cacheRead: cacheRead || input * USUAL_PRICES.cacheRead,
    cacheWrite: cacheWrite || input,
    hourWrite: hourWrite || input * USUAL_PRICES.hourWrite,
  };
}

function coldReason(pause: number): string {
  const minutes = Math.round(pause / 60_000), hours = Math.round(minutes / 60);
  if (minutes < 2) return "the cache had expired";
  const away = minutes < 120 ? `${minutes} minutes` : hours < 48 ? `${hours} hours` : `${Math.round(hours / 24)} days`;
  return `the cache had expired after ${away}`;
}
