import { agentNamed } from "../agents/mod.ts";
import type { Agent } from "../model/agent.ts";
import type { SessionFile } from "../model/session.ts";
import { sessionFileAt } from "../read/read_session.ts";
import { type FindOptions, locateSessions } from "./find_session.ts";
import { Lineages } from "./lineages.ts";
import { type Entry, entryReader, readEntry } from "./listing/entry.ts";
import { type Project, subfolderIn } from "./listing/find_project.ts";
import { type Oversight, shareWork } from "./listing/share_work.ts";
import { outerTitle, type StampedFile, stampFile, stampFiles } from "./listing/stamp_files.ts";

export type { Entry };

/** Entries by session, each with its file as it was then. Start with `new Map()`. */
export type ListingCache = Map<string, { readonly stamped: StampedFile; readonly entry: Entry }>;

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
  /** By default the latest come first. With `size`, the largest do. */
  readonly sort?: "time" | "size";
  /** Only entries that also pass this test. */
  readonly where?: (entry: Entry) => boolean;
  /** Older files are not read at all. */
  readonly limit?: number;
  /** Pass the same one to each listing, and only changed files are read again. Unchanged entries keep their identity. */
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
  const latestFirst = stampFiles(files, options.onUnreadable).filter(({ modified }) => modified >= since);
  const stamped = options.sort === "size" ? largestFirst(latestFirst) : latestFirst;
  if (options.branch === undefined && options.file === undefined) return stamped;
  return (await import("./search/filter_by_work.ts")).filterByWork(stamped, options);
}

function largestFirst(files: readonly StampedFile[]): StampedFile[] {
  return files.map((stamped) => ({ ...stamped, size: stamped.size ?? stampFile(stamped.file).size }))
    .sort((a, b) => b.size - a.size);
}

/** The entries of those of `files` that the options keep, in the same order. */
export async function listEntries(
  files: readonly StampedFile[],
  options: ListOptions,
): Promise<Map<StampedFile, Entry>> {
  const { limit = Infinity, cache = new Map() } = options, entries = new Map<StampedFile, Entry>();
  const lineages = new Lineages(files), tried = new Set<StampedFile>();
  for (let from = 0, to; from < files.length && entries.size < limit; from = to) {
    // As many as are missing, and more each time that filters leave the listing short.
    const batch = files.slice(from, to = from + Math.max(limit - entries.size, from >> 1));
    const read = files.slice(from, to + READ_BEYOND);
    await readAhead(read.filter((stamped) => !cachedEntry(stamped, cache) && !tried.has(stamped)), cache, options);
    for (const stamped of read) {
      const entry = cachedEntry(stamped, cache);
      if (entry) lineages.learn(entry);
      tried.add(stamped);
    }
    for (const stamped of batch) {
      const cached = cachedEntry(stamped, cache), entry = cached && lineages.marked(cached);
      if (entry && entry !== cached) cache.set(keyOf(stamped), { stamped, entry });
      if (entry && entries.size < limit && isWanted(entry, options)) entries.set(stamped, entry);
    }
  }
  return entries;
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

async function readAhead(files: readonly StampedFile[], cache: ListingCache, options: ListOptions): Promise<void> {
  const worker = new URL("./listing/entry_worker.ts", import.meta.url);
  const entries = await shareWork(files, { taskFor: entryReader, argument: undefined, worker }, options);
  for (const [stamped, entry] of entries) cache.set(keyOf(stamped), { stamped, entry });
}

function cachedEntry(now: StampedFile, cache: ListingCache): Entry | undefined {
  const { stamped: then, entry } = cache.get(keyOf(now)) ?? {};
  return then?.modified === now.modified && then.size === now.size && outerTitle(then.file) === outerTitle(now.file)
    ? entry
    : undefined;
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
  // Copying or syncing a file changes its time, so the transcript's own times count. A fork has those of its source.
  if (since && !entry.is_fork && new Date(entry.last_active ?? since) < since) return false;
  if (until && new Date(entry.started ?? entry.modified) > until && new Date(entry.modified) > until) return false;
  if (within && (entry.cwd === null || subfolderIn(within, entry.cwd) === undefined)) return false;
  if (project && !`${entry.project}\n${entry.cwd ?? ""}`.toLowerCase().includes(project.toLowerCase())) return false;
  return where?.(entry) ?? true;
}
