import { fileError } from "../../plumbing/errors.ts";
import { type FindOptions, locateSessions, unreadSessions } from "../../plumbing/find/find_session.ts";
import { findProject } from "../../plumbing/find/listing/find_project.ts";
import type { Oversight } from "../../plumbing/find/listing/share_work.ts";
import type { Entry, ListOptions } from "../../plumbing/find/ls_sessions.ts";
import { findOptions, toolFlag } from "../cli/choose_session.ts";
import { countFlag, flagName, type Flags, parsedFlag, switchFlag, textFlag, usageError } from "../cli/command.ts";
import { warn } from "../output/notify.ts";
import { counted } from "../output/numbers.ts";
import { withProgress } from "../output/progress.ts";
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

/** Throws if one of these flags is set. */
export function refuseBesideSession<Name extends string>(flags: Record<Name, unknown>, names: readonly Name[]): void {
  const stray = names.find((name) => flags[name]);
  if (stray) throw usageError(`${flagName(stray)} chooses among sessions, so it does not go with SESSION`);
}

/**
 * Runs work on all sessions, with progress, and one warning for the files that it could not read. `ids` are those of
 * every session, from all of which a short id must differ.
 */
export async function overSessions<Result>(
  activity: string,
  work: (options: Oversight & Pick<ListOptions, "onLocated">) => Promise<Result>,
): Promise<{ result: Result; ids: readonly string[] }> {
  const failures: string[] = [];
  let ids: string[] = [];
  const result = await withProgress(activity, (onProgress) =>
    work({
      onLocated: (files) => ids = files.map(({ id = "" }) => id),
      onUnreadable: (path, error) => failures.push(fileError("read", path, error).message),
      onProgress,
    }));
  if (failures.length) warn(`left out ${counted(failures.length, "file")}: ${failures[0]}${failures[1] ? ", …" : ""}`);
  return { result, ids };
}

/** Runs a listing or a search under the flags. */
export async function runListing<Found extends Entry>(
  flags: Flags<typeof listFlags>,
  list: (options: ListOptions) => Promise<Found[]>,
): Promise<{ entries: Found[]; ids: readonly string[] }> {
  const { limit, project, all, here, since, until, branch, file } = flags;
  if (since && until && since > until) throw usageError("--since is later than --until");
  const where = await findOptions(flags), within = here ? findProject() : undefined;
  const options = { ...where, limit, project, all, since, until, branch, file, within };
  const { result: entries, ids } = await overSessions("searching", (oversight) => list({ ...options, ...oversight }));
  await warnOfUnread(where, ids);
  return { entries, ids };
}

async function warnOfUnread(where: FindOptions, listed: readonly string[]): Promise<void> {
  for (const { agent, ids, folder, reason } of unreadSessions(where, listed)) {
    // A subagent's session is read, although a listing leaves it out.
    const located = new Set((await locateSessions({ ...where, agent }, true)).map(({ id }) => id));
    const { length } = ids.filter((id) => !located.has(id));
    if (length) warn(`left out ${counted(length, "session")} of ${agent.label} in ${folder}. ${reason}`);
  }
}
