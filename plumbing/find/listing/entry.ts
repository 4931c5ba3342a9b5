import { shellCommand } from "../../agents/shell_command.ts";
import { folderOf } from "../../model/listing.ts";
import type { SessionFile } from "../../model/session.ts";
import { firstLine, opening } from "../../model/text.ts";
import { EDITED, splitMark, withMark } from "../../model/title_mark.ts";
import { sessionIdOf } from "../../read/read_session.ts";
import { refuseKnownForms } from "../../read/unreadable_cause.ts";
import { localTime } from "./local_time.ts";
import type { CacheRow } from "./row_cache.ts";
import { PROMPT_LENGTH, type Skim, skim } from "./skim.ts";
import { rowOfSkim } from "./skim_row.ts";
import { isPlain, openStamped, type StampedFile } from "./stamp_files.ts";

const TITLE_LENGTH = 200;

/** A session as a listing shows it. What is unknown is null. */
export type Entry = {
  /** The agent's own name for the project. */
  readonly project: string;
  readonly session_id: string;
  readonly title: string;
  /** Local time, `YYYY-MM-DD HH:MM`. */
  readonly modified: string;
  /** In bytes. Null for a session whose rows a listing would have to add up. */
  readonly size: number | null;
  readonly path: string;
  readonly is_fork: boolean;
  readonly fork_origin: string | null;
  /** When it was forked, RFC 3339. */
  readonly forked_at: string | null;
  /** The id of the fork that has taken its place. Only a listing knows: one session's entry has null. */
  readonly superseded_by: string | null;
  readonly agent: string;
  /** The folder in which it last worked, and is resumed. */
  readonly cwd: string | null;
  /** The folder and the git branch at the start. */
  readonly first_cwd: string | null;
  readonly branch: string | null;
  /** RFC 3339. */
  readonly started: string | null;
  readonly last_active: string | null;
  readonly last_prompt_at: string | null;
  /** Up to 20,000 characters of each. */
  readonly first_prompt: string | null;
  readonly last_prompt: string | null;
  readonly resume_command: string | null;
  readonly is_subagent: boolean;
  /** Nothing was asked in it. */
  readonly is_empty: boolean;
};

/** An entry that was read from its file, with the row that the cache lacks. */
export interface FreshEntry {
  readonly entry: Entry;
  readonly row?: CacheRow;
  /** It also depends on another file, so no cache may keep it. */
  readonly hasBase?: boolean;
}

export async function readEntry(stamped: StampedFile): Promise<Entry> {
  return (await freshEntry(stamped, false)).entry;
}

/** With `forCache`, a plain file also gets its row. */
export async function freshEntry(stamped: StampedFile, forCache: boolean): Promise<FreshEntry> {
  const source = await openStamped(stamped, true), ends = skim(stamped.file.agent, source);
  if (!ends.asked) refuseKnownForms(source, stamped.file.path);
  const entry = toEntry(stamped, ends);
  const row = forCache && isPlain(stamped, source) ? rowOfSkim(ends, source, lastWork(entry)) : undefined;
  return { entry, row, hasBase: source.hasBase };
}

/** A database holds many sessions, and copies of a session have its id. */
export function isSameEntry(a: Entry, b: Entry): boolean {
  return a.path === b.path && a.session_id === b.session_id;
}

/**
 * When a session was last active, as `modified` is written. Copying or syncing a file changes its time, so the
 * transcript's own times count.
 */
export function activeAt(entry: Entry): string {
  const time = lastWork(entry), own = Number.isNaN(time) ? entry.modified : localTime(time);
  return own < entry.modified ? own : entry.modified;
}

/** In milliseconds, or NaN if only the file's time tells. A fork's lines have the times of its source. */
export function lastWork({ last_active, is_fork, forked_at }: Entry): number {
  const last = Date.parse(last_active ?? "");
  return is_fork ? Math.max(last || 0, Date.parse(forked_at ?? "")) : last;
}

export function toEntry({ file, modified, size }: StampedFile, ends: Skim): Entry {
  const { agent, path } = file, { about } = ends, id = sessionIdOf(file, about), launch = agent.client.resume(path, id);
  return {
    project: agent.store.project(path, about),
    session_id: id,
    title: titleOf(file, ends),
    modified: localTime(modified),
    size: size ?? null,
    path,
    is_fork: about.origin !== undefined,
    fork_origin: about.origin ?? null,
    forked_at: about.forkedAt ?? null,
    superseded_by: null,
    agent: agent.name,
    cwd: folderOf({ agent, path, about }) ?? null,
    first_cwd: about.cwd ?? null,
    branch: about.branch ?? null,
    started: ends.started ?? null,
    last_active: ends.lastActive ?? null,
    last_prompt_at: ends.lastPromptAt ?? null,
    first_prompt: shortened(ends.firstPrompt),
    last_prompt: shortened(ends.lastPrompt),
    resume_command: launch && shellCommand(launch),
    is_subagent: Boolean(file.subagent || about.subagent),
    is_empty: !ends.asked,
  };
}

function titleOf(file: SessionFile, { about, firstPrompt }: Skim): string {
  const names = [file.title, about.title, file.autoTitle, about.autoTitle, firstPrompt];
  const title = firstLine(names.find((name) => name?.trim()) ?? "", TITLE_LENGTH) || "(untitled)";
  if (about.origin === undefined) return title;
  const { deeds, name } = splitMark(title);
  return withMark(deeds.length ? deeds : [EDITED], name);
}

function shortened(prompt: string | undefined): string | null {
  if (prompt === undefined) return null;
  // Joining makes a copy. A slice would keep the whole prompt alive.
  return prompt.length > PROMPT_LENGTH ? [opening(prompt, PROMPT_LENGTH - 1), "…"].join("") : prompt;
}
