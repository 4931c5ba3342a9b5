import { shellCommand } from "../../agents/shell_command.ts";
import type { ByteSource } from "../../jsonl/byte_source.ts";
import { folderOf } from "../../model/listing.ts";
import type { SessionFile } from "../../model/session.ts";
import { firstLine, opening } from "../../model/text.ts";
import { EDITED, splitMark, withMark } from "../../model/title_mark.ts";
import { sessionIdOf } from "../../read/read_session.ts";
import { refuseKnownForms } from "../../read/unreadable_cause.ts";
import { LineReader } from "./line_reader.ts";
import { localTime } from "./local_time.ts";
import type { CacheRow } from "./row_cache.ts";
import type { Task } from "./share_work.ts";
import { PROMPT_LENGTH, type Skim, Skimmer } from "./skim.ts";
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

export async function readEntry(stamped: StampedFile, skimmer: Skimmer = new Skimmer()): Promise<Entry> {
  return toEntry(stamped, checkedSkim(stamped, await openStamped(stamped, true), skimmer));
}

/** `readEntry` for many files. With `forCache`, a plain file also gets its row. */
export function entryReader(forCache: boolean): Task<FreshEntry> {
  const skimmer = new Skimmer();
  return async (stamped) => {
    const source = await openStamped(stamped, true);
    const skim = checkedSkim(stamped, source, skimmer), entry = toEntry(stamped, skim);
    if (!forCache || !isPlain(stamped, source)) return { entry, hasBase: source.hasBase };
    using lines = new LineReader(source, skimmer.window);
    return { entry, row: rowOfSkim(skim, lines, lastWork(entry)) };
  };
}

function checkedSkim({ file }: StampedFile, source: ByteSource, skimmer: Skimmer): Skim {
  const skim = skimmer.skim(file.agent, source);
  if (!skim.asked) refuseKnownForms(source, file.path);
  return skim;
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

export function titleOf(file: SessionFile, { about, firstPrompt }: Skim): string {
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
