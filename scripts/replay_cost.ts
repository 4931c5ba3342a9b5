import { parseArgs } from "node:util";
import { basename } from "pathe";
import { catHistory } from "../plumbing/compact/cat_history.ts";
import { readLedger } from "../plumbing/cost/read_ledger.ts";
import { type Assumptions, replay } from "../plumbing/cost/replay.ts";
import type { CompactionKind } from "../plumbing/cost/rule.ts";
import { type Request, sentTokens } from "../plumbing/model/meter.ts";
import type { Message, Session } from "../plumbing/model/session.ts";
import { indexLines, linkSession } from "../plumbing/read/index_session.ts";
import { readSession } from "../plumbing/read/read_session.ts";
import { filesIn } from "./judge/clients.ts";

const USAGE = `deno task replay FOLDER|SESSION...

Replays each Claude Code session that passed 150,000 tokens in a large window, as recorded and under the rule
for when to compact. Each record is the one that pare makes of the session as it stood. Prints a line of JSON for each
set of assumptions, and each session's figures on stderr.`;

const LARGE_CONTEXT = 150_000;
/** A session does not state its window. One of 200,000 tokens is compacted before it holds this many. */
const BEYOND_SMALL_WINDOW = 180_000;
/** The default share of a window of a million tokens. */
const LIMIT = 250_000;

/** In uncached input tokens, with a cache that lasts an hour. */
const TERMS = { write: 2, output: 5, lifetime: 3_600_000 };
const ASSUMPTIONS = [{ read: 0.1, reread: 20_000 }, { read: 0.05, reread: 20_000 }, { read: 0.1, reread: 40_000 }];

interface Subject {
  readonly name: string;
  readonly requests: readonly Request[];
  readonly recordTokens: Assumptions["recordTokens"];
}

async function subjectOf(path: string): Promise<Subject | undefined> {
  const session = await readSession(path), { name, format } = session.agent;
  if (name !== "claude" || !format.meter) return undefined;
  const ledger = readLedger(session.source, format.meter);
  const requests = ledger.requests.filter(({ kind }) => kind === "conversation");
  const peak = requests.reduce((most, request) => Math.max(most, sentTokens(request)), 0);
  if (peak <= (ledger.compactions.length ? BEYOND_SMALL_WINDOW : LARGE_CONTEXT)) return undefined;
  const known = new Map<string, number>();
  const recordTokens = (action: CompactionKind, at: number): number => {
    const key = `${action} ${at}`;
    if (!known.has(key)) known.set(key, measure(sessionBefore(session, requests[at]), action));
    return known.get(key)!;
  };
  return { name: basename(path), requests, recordTokens };
}

/** The session at the end of the turn before this request's, or as it ends. */
function sessionBefore(session: Session, request: Request | undefined): Session {
  if (!request) return session;
  const { agent, path, id, messages } = session;
  const isResponse = ({ role, timestamp }: Message): boolean =>
    role === "assistant" && Date.parse(timestamp ?? "") === request.time;
  const last = messages.slice(0, messages.findIndex(isResponse))
    .findLast(({ role }) => role === "assistant" || role === "tool")!;
  const source = { ...session.source, size: last.offset + last.length }, about = {};
  return linkSession({ agent, path, id, about, source, messages: indexLines(agent.format, source, about, {}) });
}

/** As `advise-compaction` measures it. */
function measure(session: Session, action: CompactionKind): number {
  const summarised = action === "summarise";
  return catHistory(session, { limit: LIMIT, summarised, lastResort: !summarised }).context_tokens_after;
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

function mean(numbers: readonly number[]): number {
  return sum(numbers) / numbers.length;
}

function percentSaved(before: number, after: number): number {
  return Number((100 * (1 - after / before)).toFixed(1));
}

const { values, positionals } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: { help: { type: "boolean" } },
});
if (values.help || !positionals.length) {
  console.log(USAGE);
  Deno.exit(values.help ? 0 : 1);
}

const subjects: Subject[] = [];
for (const path of filesIn(positionals, ".jsonl")) {
  const subject = await subjectOf(path).catch((error) => console.error(`left out ${basename(path)}: ${error.message}`));
  if (subject) subjects.push(subject);
}
if (!subjects.length) {
  console.error("No session there passed 150,000 tokens in a large window.");
  Deno.exit(1);
}

for (const { read, reread } of ASSUMPTIONS) {
  const terms = { ...TERMS, read };
  const rows = subjects.map(({ name, requests, recordTokens }) => {
    const recorded = replay(requests, { terms, reread }), ruled = replay(requests, { terms, reread, recordTokens });
    const saved = percentSaved(sum(recorded.costs), sum(ruled.costs));
    console.error(`${name}: ${saved}%`, ...ruled.compactions.map(({ action, at }) => `${action}@${at}`));
    return { recorded, ruled, saved };
  });
  console.log(JSON.stringify({
    cache_read_price: read,
    tokens_read_again: reread,
    sessions: rows.length,
    saved: percentSaved(
      sum(rows.flatMap(({ recorded }) => recorded.costs)),
      sum(rows.flatMap(({ ruled }) => ruled.costs)),
    ),
    least_saved: Math.min(...rows.map(({ saved }) => saved)),
    mean_compactions: Number(mean(rows.map(({ ruled }) => ruled.compactions.length)).toFixed(1)),
    mean_context_before: Math.round(mean(rows.map(({ recorded }) => mean(recorded.tokens)))),
    mean_context_after: Math.round(mean(rows.map(({ ruled }) => mean(ruled.tokens)))),
  }));
}
