import { fileError } from "../../plumbing/errors.ts";
import { type FindOptions, locateSessions, unreadSessions } from "../../plumbing/find/find_session.ts";
import { findProject } from "../../plumbing/find/listing/find_project.ts";
import type { Entry, ListOptions } from "../../plumbing/find/ls_sessions.ts";
import { countFlag, type Flags, parsedFlag, switchFlag, textFlag, usageError } from "../cli/command.ts";
import { findOptions, toolFlag } from "../cli/open_session.ts";
import { warn } from "../output/notify.ts";
import { counted } from "../output/numbers.ts";
import { Progress } from "../output/progress.ts";
import { parseTime } from "./parse_time.ts";

/** The flags of every command that lists sessions. */
export const listFlags = {
  limit: countFlag("At most this many"),
  project: textFlag("TEXT", "Only projects with this text in their name or folder"),
  here: switchFlag("Only sessions of this project or its git worktrees"),
  since: parsedFlag(
    "TIME",
    "Only sessions active since: 2026-06-01, yesterday, 3d",
    (text) => parseTime(text, "start"),
  ),
  until: parsedFlag("TIME", "Only sessions begun by then", (text) => parseTime(text, "end")),
  branch: parsedFlag("NAME", "Only sessions that were on this git branch", notEmpty),
  file: parsedFlag("PATH", "Only sessions that changed this file", notEmpty),
  all: switchFlag("Also subagents' sessions, and those in which nothing was asked"),
  tool: toolFlag,
};

function notEmpty(text: string): string {
  if (text.trim()) return text;
  throw usageError("the value is empty");
}

export interface ListedEntries<Found extends Entry> {
  readonly entries: readonly Found[];
  /** Those of every session, listed or not. A short id must differ from them all. */
  readonly ids: readonly string[];
}

/** Runs a listing or a search under the flags, with progress, and one warning for the files that it could not read. */
export async function runListing<Found extends Entry>(
  flags: Flags<typeof listFlags>,
  list: (options: ListOptions) => Promise<Found[]>,
): Promise<ListedEntries<Found>> {
  const { limit, project, all, here, since, until, branch, file } = flags;
  if (since && until && since > until) throw usageError("--since is later than --until");
  const failures: string[] = [], progress = new Progress("searching");
  let ids: string[] = [];
  try {
    const where = await findOptions(flags);
    const entries = await list({
      ...where,
      limit,
      project,
      all,
      since,
      until,
      branch,
      file,
      within: here ? findProject() : undefined,
      onLocated: (files) => ids = files.map(({ id = "" }) => id),
      onUnreadable: (path, error) => failures.push(fileError("read", path, error).message),
      onProgress: progress.show,
    });
    progress[Symbol.dispose]();
    await warnOfUnread(where, ids);
    return { entries, ids };
  } finally {
    progress[Symbol.dispose]();
    if (failures.length) {
      warn(`left out ${counted(failures.length, "file")}: ${failures[0]}${failures[1] ? ", …" : ""}`);
    }
  }
}

async function warnOfUnread(where: FindOptions, listed: readonly string[]): Promise<void> {
  for (const { agent, ids, folder, reason } of unreadSessions(where, listed)) {
    // A subagent's session is read, although a listing leaves it out.
    const located = new Set((await locateSessions({ ...where, agent }, true)).map(({ id }) => id));
    const { length } = ids.filter((id) => !located.has(id));
    if (length) warn(`left out ${counted(length, "session")} of ${agent.label} in ${folder}. ${reason}`);
  }
}
