import { type FindOptions, locateSessions } from "../find/find_session.ts";
import { LineReader } from "../find/listing/line_reader.ts";
import { type Oversight, shareWork } from "../find/listing/share_work.ts";
import { openStamped, type StampedFile, stampFile, stampFiles } from "../find/listing/stamp_files.ts";
import type { ListOptions } from "../find/ls_sessions.ts";
import type { SessionFile } from "../model/session.ts";
import { digestOf } from "../model/text.ts";
import { filesUnder, join, statOf } from "../storage/paths.ts";
import { makeStateFolder, writeWhole } from "../storage/state_folder.ts";
import { stateFolder } from "../storage/user_folders.ts";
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
  const accounts = await ownAccounts(files, options);
  const byId = new Map(accounts.map((account) => [account.stamped.file.id, account]));
  const tops: Account[] = [];
  for (const account of accounts) {
    const top = topOf(account, byId);
    if (top === account) tops.push(account);
    else top.subagents.push(account.ledger);
  }
  return oldestFirst(tops.filter(({ ledger, subagents }) => ledger.requests.length || subagents.length));
}

// Reading thousands of ledgers means parsing every response. The cache has those that the latest run read: counters,
// times, and the names of models and responses. It only saves time, so any failure leaves it empty.
/** The number is to be raised whenever the ledger of any file would come out differently. */
const CACHE = "cost-cache-2";

/** An account for each file that can be read. They keep the files' order, which decides between copies of a session. */
async function ownAccounts(files: readonly StampedFile[], oversight: Oversight): Promise<Account[]> {
  const cache = loadCache(), keyed = files.map((stamped) => ({ stamped, key: keyOf(stamped) }));
  const changed = keyed.filter(({ key }) => !cache.has(key)).map(({ stamped }) => stamped);
  const worker = new URL("./ledger_worker.ts", import.meta.url);
  const read = await shareWork(changed, { task: ledgerOf, argument: undefined, worker }, oversight);
  const all = keyed.flatMap(({ stamped, key }) => {
    const ledger = cache.get(key) ?? read.get(stamped);
    return ledger ? { stamped, key, ledger, subagents: [] } : [];
  });
  const lasting = all.filter(({ ledger }) => !ledger.hasBase);
  if (lasting.some(({ key }) => !cache.has(key))) saveCache(lasting.map(({ key, ledger }) => [key, ledger]));
  return all;
}

function keyOf({ file, size, modified, changed }: StampedFile): string {
  return `${digestOf(file.path)} ${file.id} ${size} ${modified} ${changed}`;
}

function loadCache(): Map<string, Ledger> {
  try {
    return new Map(JSON.parse(Deno.readTextFileSync(join(stateFolder(), CACHE))));
  } catch {
    return new Map();
  }
}

function saveCache(ledgers: readonly [key: string, ledger: Ledger][]): void {
  try {
    writeWhole(join(makeStateFolder(), CACHE), ledgers);
  } catch { /* see above */ }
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
