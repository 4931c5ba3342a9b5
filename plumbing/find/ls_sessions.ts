import { agentNamed } from "../agents/mod.ts";
import type { Agent } from "../model/agent.ts";
import type { SessionFile } from "../model/session.ts";
import { sessionFileAt } from "../read/read_session.ts";
import { type FindOptions, locateSessions } from "./find_session.ts";
import { Lineages } from "./lineages.ts";
import { type Entry, freshEntry, lastWork, readEntry, toEntry } from "./listing/entry.ts";
import { type Project, subfolderIn } from "./listing/find_project.ts";
import { FILES_WORTH_A_CACHE, RowCache } from "./listing/row_cache.ts";
import { type Oversight, shareWork } from "./listing/share_work.ts";
import { cachedSkim, LAST_WORK, SKIM_CACHE } from "./listing/skim_row.ts";
import { latestFirst, outerTitle, type StampedFile, stampFile, stampFiles } from "./listing/stamp_files.ts";

export type { Entry };

/** Entries by session, each with its file as it was then. Start with `new Map()`. */
export type ListingCache = Map<string, { readonly stamped: StampedFile; readonly entry: Entry }>;

/** Which sessions to list. */
export interface ListOptions extends FindOptions, Oversight {
  /** Also subagents' sessions, and those in which nothing was asked. */
  readonly all?: boolean;
  /** Only sessions whose project or folder holds this text, in any letter case. */
  readonly project?: string;
  /** Only sessions that last worked in one of this project's folders, or below. See `findProject`. */
  readonly within?: Project;
  /** Only sessions that were active at this time or later. */
  readonly since?: Date;
  /** Only sessions that had begun by this time. */
  readonly until?: Date;
  /** Only sessions that were on this git branch at some point. */
  readonly branch?: string;
  /** Only sessions whose edit tools changed this file. A relative path that names nothing here is matched as an ending. */
  readonly file?: string;
  /** Leave out the sessions that a fork has taken the place of, so that a lineage has one entry. */
  readonly hideSuperseded?: boolean;
  /** What comes first: by default the file that changed last, else the session that was active last, or the largest. */
  readonly sort?: "time" | "activity" | "size";
  /** Only entries that also pass this test. */
  readonly where?: (entry: Entry) => boolean;
  /** Older files are not read at all. */
  readonly limit?: number;
  /** @internal Pass the same one to each listing, and only changed files are read again. Unchanged entries keep their identity. */
  readonly cache?: ListingCache;
  /** Told of every session that was found, before any is read or left out. */
  readonly onLocated?: (files: readonly SessionFile[]) => void;
}

/** A client may write to a source after it was forked, so a few more files are read than a limit asks for. */
const READ_BEYOND = 8;

/**
 * An entry for each session, latest first. A file that cannot be read is left out.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const entries = await lsSessions({ limit: 10 });
 * assert(entries.length <= 10);
 * ```
 */
export async function lsSessions(options: ListOptions = {}): Promise<Entry[]> {
  return [...(await listEntries(await stampedFiles(options), options)).values()];
}

/** The files that a listing looks at, latest first. */
export async function stampedFiles(options: ListOptions): Promise<StampedFile[]> {
  const files = await locateSessions(options, options.all);
  options.onLocated?.(files);
  const since = options.since?.getTime() ?? -Infinity;
  const recent = stampFiles(files, options.onUnreadable).filter(({ modified }) => modified >= since);
  const stamped = options.sort === "size" ? largestFirst(recent) : recent;
  if (options.branch === undefined && options.file === undefined) return stamped;
  return (await import("./search/filter_by_work.ts")).filterByWork(stamped, options);
}

function largestFirst(files: readonly StampedFile[]): StampedFile[] {
  const sized = files.map((stamped) => ({ ...stamped, size: stamped.size ?? stampFile(stamped.file).size }));
  return sized.sort((a, b) => b.size - a.size);
}

/** The entries of those of `files` that the options keep, in the same order unless they are sorted by activity. */
export async function listEntries(
  given: readonly StampedFile[],
  options: ListOptions,
): Promise<Map<StampedFile, Entry>> {
  const { limit = Infinity } = options, byActivity = options.sort === "activity";
  const skims = given.length < FILES_WORTH_A_CACHE ? undefined : new RowCache(SKIM_CACHE);
  const files = given.map((stamped) => ranked(stamped, byActivity ? skims?.get(stamped)?.[LAST_WORK] : undefined));
  if (byActivity) files.sort(lastActiveFirst);
  const lineages = new Lineages(given), read: (Entry | undefined)[] = [], kept: (Ranked & { entry: Entry })[] = [];
  // `certain` counts the entries that no later file can come before.
  for (let from = 0, certain = 0, to; from < files.length && certain < limit; from = to) {
    // As many as are missing, and more each time that filters leave the listing short.
    to = Math.min(files.length, from + Math.max(limit - certain, from >> 1));
    const batch = files.slice(read.length, to + READ_BEYOND).map(({ stamped }) => stamped);
    for (const entry of await readEntries(batch, skims, options)) {
      if (entry) lineages.learn(entry);
      read.push(entry);
    }
    for (let at = from; at < to; at++) {
      if (!read[at]) continue;
      const { stamped } = files[at], entry = lineages.marked(read[at]!);
      if (options.cache?.has(keyOf(stamped))) options.cache.set(keyOf(stamped), { stamped, entry });
      if (isWanted(entry, options)) kept.push({ ...ranked(stamped, byActivity ? lastWork(entry) : undefined), entry });
    }
    const next = byActivity ? files[to] : undefined;
    certain = next ? kept.filter((one) => lastActiveFirst(one, next) <= 0).length : kept.length;
  }
  skims?.save();
  if (byActivity) kept.sort(lastActiveFirst);
  return new Map(kept.slice(0, limit).map(({ stamped, entry }) => [stamped, entry]));
}

/** A file, with the latest time at which its session can have been active. */
interface Ranked {
  readonly stamped: StampedFile;
  readonly active: number;
}

function ranked(stamped: StampedFile, lastWork: number | undefined): Ranked {
  return { stamped, active: Math.min(stamped.modified, lastWork || Infinity) };
}

function lastActiveFirst(a: Ranked, b: Ranked): number {
  return b.active - a.active || latestFirst(a.stamped, b.stamped);
}

/** One session's entry. */
export async function entryOf(file: SessionFile): Promise<Entry> {
  return await readEntry(stampFile(file));
}

export function agentOf(entry: Entry): Agent {
  return agentNamed(entry.agent)!;
}

/** Where an entry's session is, for `readSession`. */
export function fileOf(entry: Entry): SessionFile {
  return sessionFileAt(entry.path, { agent: agentOf(entry), id: entry.session_id });
}

/** Each file's entry, by the cheapest way that gives it. One that cannot be read has none. */
async function readEntries(
  files: readonly StampedFile[],
  skims: RowCache | undefined,
  options: ListOptions,
): Promise<(Entry | undefined)[]> {
  const known = files.map((stamped) => {
    const held = options.cache && heldEntry(stamped, options.cache),
      skim = held ? undefined : cachedSkim(skims, stamped);
    return skim ? toEntry(stamped, skim) : held;
  });
  const worker = new URL("./listing/entry_worker.ts", import.meta.url);
  const work = { task: freshEntry, argument: skims !== undefined, worker };
  const read = await shareWork(files.filter((_, at) => !known[at]), work, options);
  for (const [stamped, { row }] of read) if (row) skims?.set(stamped, row);
  return files.map((stamped, at) => {
    const fresh = read.get(stamped), entry = known[at] ?? fresh?.entry;
    if (entry && !fresh?.hasBase) options.cache?.set(keyOf(stamped), { stamped, entry });
    else options.cache?.delete(keyOf(stamped));
    return entry;
  });
}

function heldEntry(now: StampedFile, cache: ListingCache): Entry | undefined {
  const { stamped: then, entry } = cache.get(keyOf(now)) ?? {};
  const isSame = then?.modified === now.modified && then.size === now.size && then.changed === now.changed;
  return isSame && outerTitle(then.file) === outerTitle(now.file) ? entry : undefined;
}

/** A database holds many sessions. */
function keyOf({ file }: StampedFile): string {
  return `${file.path}#${file.id}`;
}

/** Whether the options keep an entry, once `stampedFiles` has kept its file. */
export function isWanted(entry: Entry, options: ListOptions): boolean {
  const { all, project, within, since, until, where } = options;
  if (options.hideSuperseded && entry.superseded_by !== null) return false;
  if (!all && (entry.is_subagent || entry.is_empty)) return false;
  if (since && lastWork(entry) < since.getTime()) return false;
  if (until && new Date(entry.started ?? entry.modified) > until && new Date(entry.modified) > until) return false;
  if (within && (entry.cwd === null || subfolderIn(within, entry.cwd) === undefined)) return false;
  if (project && !`${entry.project}\n${entry.cwd ?? ""}`.toLowerCase().includes(project.toLowerCase())) return false;
  return where?.(entry) ?? true;
}
