import { type FindOptions, locateSessions } from "../find/find_session.ts";
import { LineReader } from "../find/listing/line_reader.ts";
import type { Oversight } from "../find/listing/share_work.ts";
import { openStamped, type StampedFile, stampFile, stampFiles } from "../find/listing/stamp_files.ts";
import type { ListOptions } from "../find/ls_sessions.ts";
import type { SessionFile } from "../model/session.ts";
import { filesUnder, join, statOf } from "../storage/paths.ts";
import { ledgersOf } from "./ledgers_of.ts";
import { type Ledger, ledgerOf, parentIn } from "./read_ledger.ts";

/** A session's ledger, with those of its subagents. */
export interface Account {
  readonly stamped: StampedFile;
  readonly ledger: Ledger;
  readonly subagents: Ledger[];
}

export type AccountOptions = FindOptions & Oversight & Pick<ListOptions, "onLocated">;

/** The account of each session that records usage and has changed since then, each before its forks and copies. */
export async function findAccounts(since: number, options: AccountOptions): Promise<Account[]> {
  const located = (await locateSessions(options, true)).filter(({ agent }) => agent.format.meter);
  options.onLocated?.(located);
  const files = stampFiles(located, options.onUnreadable).filter(({ modified }) => modified >= since);
  const accounts = (await ledgersOf(files, options)).map((read): Account => ({ ...read, subagents: [] }));
  const byId = new Map(accounts.map((account) => [account.stamped.file.id, account]));
  const tops: Account[] = [];
  for (const account of accounts) {
    const top = topOf(account, byId);
    if (top === account) tops.push(account);
    else top.subagents.push(account.ledger);
  }
  return oldestFirst(tops.filter(({ ledger, subagents }) => ledger.requests.length || subagents.length));
}

/** The session that a subagent worked for in the end. Sessions that name each other stand for themselves. */
function topOf(account: Account, byId: ReadonlyMap<string | undefined, Account>): Account {
  const seen = new Set([account]);
  for (let top = account;;) {
    const parent = top.ledger.parent === undefined ? undefined : byId.get(top.ledger.parent);
    if (!parent) return top;
    if (seen.has(parent)) return account;
    seen.add(parent);
    top = parent;
  }
}

function oldestFirst(accounts: readonly Account[]): Account[] {
  const dated = accounts.map((account) => {
    const { file: { path, id }, modified } = account.stamped;
    return { account, born: statOf(path)?.birthtime?.getTime() ?? modified, modified, name: `${path}#${id}` };
  });
  dated.sort((a, b) => a.born - b.born || a.modified - b.modified || (a.name < b.name ? -1 : 1));
  return dated.map(({ account }) => account);
}

/** One session's account. Its agent must have a meter. `ids` are those by which its subagents may name it. */
export async function accountOf(file: SessionFile, ids: readonly string[], options: FindOptions): Promise<Account> {
  const stamped = stampFile(file), ledger = await ledgerOf(stamped), subagents: Ledger[] = [];
  const { agent } = file, meter = agent.format.meter!;
  if (!meter.parentOf || !ledger.requests.length) return { stamped, ledger, subagents };

  const located = (await locateSessions({ ...options, agent }, true)).filter(({ subagent }) => subagent !== false);
  const candidates = stampFiles([...filesBeside(file), ...located])
    .filter(({ modified }) => modified >= Math.min(ledger.requests[0].time, stamped.modified));
  const children = new Map<string | undefined, StampedFile[]>();
  for (const candidate of candidates) {
    try {
      using lines = new LineReader(await openStamped(candidate, true));
      const parent = parentIn(lines, meter);
      if (parent !== undefined) children.getOrInsert(parent, []).push(candidate);
    } catch { /* what cannot be read cannot be shown to be this session's */ }
  }

  const family = new Set<string | undefined>(ids);
  for (const id of family) {
    for (const child of children.get(id) ?? []) {
      if (child.file.path === file.path && child.file.id === file.id) continue;
      subagents.push(await ledgerOf(child));
      family.add(child.file.id);
    }
  }
  return { stamped, ledger, subagents };
}

/** A session outside its agent's folders can have its subagents' sessions with it. */
function filesBeside(file: SessionFile): SessionFile[] {
  const { agent } = file, folders = agent.store.ownFiles?.(file) ?? [];
  return folders.flatMap((folder) => filesUnder(folder).map((name) => join(folder, name)))
    .filter((path) => path.endsWith(".jsonl")).map((path) => ({ agent, path }));
}
