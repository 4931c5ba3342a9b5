import { type Request, sentTokens } from "../model/meter.ts";
import { replay } from "./replay.ts";
import { type CompactionKind, REREAD_TOKENS, SMALL_CONTEXT, summaryCost } from "./rule.ts";
import { missedCache, type Terms } from "./terms.ts";

/** How a session would have gone the other way: without pare if it had pare's compactions, and else with it. */
export interface Alternative {
  readonly withPare: boolean;
  /** For each request: what pare saves on it, in the unit of the terms. A compaction's own cost makes it negative. */
  readonly savings: readonly number[];
  /** The size of the context at each request. */
  readonly tokens: readonly number[];
}

/** A record's usual size. Measuring each would take a trim for every turn of every session. */
const RECORD = { least: 13_000, shareOfWork: 0.1, alone: 50_000 };
/** Without pare, a client with a large window compacts by itself at about this size. */
const FULL_CONTEXT = 367_000;

/** One request of a session's own conversation. */
export interface Point {
  readonly request: Request;
  /** It followed a pause, and the cache had lost the context. */
  readonly isCold: boolean;
  /** Who made the compaction that came before it. */
  readonly compaction?: "pare" | "agent";
}

export function estimateSaving(points: readonly Point[], terms: Terms): Alternative {
  if (points.some(({ compaction }) => compaction === "pare")) return withoutPare(points, terms);
  const requests = points.map(({ request }) => request), tokens = requests.map(sentTokens);
  if (tokens.every((size) => size < SMALL_CONTEXT)) return { withPare: true, savings: [], tokens };
  const recorded = replay(requests, { terms, reread: REREAD_TOKENS });
  const ruled = replay(requests, { terms, reread: REREAD_TOKENS, recordTokens: usualRecord(points) });
  return { withPare: true, savings: recorded.costs.map((cost, at) => cost - ruled.costs[at]), tokens: ruled.tokens };
}

function usualRecord(points: readonly Point[]): (action: CompactionKind, at: number) => number {
  let start = points[0].request;
  const work = points.map(({ request, compaction }) => {
    if (compaction) start = request;
    return Math.max(0, sentTokens(request) - sentTokens(start));
  });
  return (action, at) => {
    const record = RECORD.least + RECORD.shareOfWork * work[at - 1];
    return action === "trim" ? Math.max(record, RECORD.alone) : record;
  };
}

function withoutPare(points: readonly Point[], terms: Terms): Alternative {
  const savings: number[] = [], tokens: number[] = [];
  // What pare had taken out, and would still have been sent.
  let surplus = 0;
  for (const [at, { request, compaction }] of points.entries()) {
    const before = points[at - 1]?.request as Request | undefined, sent = sentTokens(request);
    const isCold = before !== undefined && request.time - before.time > terms.lifetime;
    // pare starts no compaction in mid-turn, so there the agent would have compacted too.
    const isOwn = before !== undefined && compaction === "pare" && request.prompted === true;
    let saving = 0;
    if (isOwn) {
      surplus += Math.max(0, sentTokens(before) - sent - REREAD_TOKENS);
      const rewriting = (sent - request.cacheRead) * (terms.write - terms.read);
      if (!isCold) saving -= summaryCost(sentTokens(before), terms) + rewriting;
    } else if (compaction) surplus = 0;
    if (sent + surplus > FULL_CONTEXT) surplus = 0;
    const missed = before !== undefined && (isOwn ? isCold : missedCache(request, before));
    savings.push(saving + surplus * (missed ? terms.write : terms.read));
    tokens.push(sent + surplus);
  }
  return { withPare: false, savings, tokens };
}
