import { fileError } from "../../plumbing/errors.ts";
import { findProject } from "../../plumbing/find/listing/find_project.ts";
import type { Entry, ListOptions } from "../../plumbing/find/ls_sessions.ts";
import { countFlag, type Flags, switchFlag, textFlag } from "../cli/command.ts";
import { findOptions, toolFlag } from "../cli/open_session.ts";
import { warn } from "../output/notify.ts";
import { counted } from "../output/numbers.ts";
import { Progress } from "../output/progress.ts";

/** The flags of every command that lists sessions. */
export const listFlags = {
  limit: countFlag("At most this many"),
  project: textFlag("TEXT", "Only projects with this text in their name or folder"),
  here: switchFlag("Only sessions started in this project or its git worktrees"),
  all: switchFlag("Also subagents' sessions, and those in which nothing was asked"),
  tool: toolFlag,
};

export interface Listing {
  readonly entries: readonly Entry[];
  /** Those of every session, listed or not. A short id must differ from them all. */
  readonly ids: readonly string[];
}

/** Runs a listing or a search under the flags, with progress, and one warning for the files that it could not read. */
export async function runListing(
  flags: Flags<typeof listFlags>,
  list: (options: ListOptions) => Promise<Entry[]>,
): Promise<Listing> {
  const { limit, project, all, here } = flags, failures: string[] = [], progress = new Progress("searching");
  let ids: string[] = [];
  try {
    const entries = await list({
      ...await findOptions(flags),
      limit,
      project,
      all,
      within: here ? findProject() : undefined,
      onLocated: (files) => ids = files.map(({ id = "" }) => id),
      onUnreadable: (path, error) => failures.push(fileError("read", path, error).message),
      onProgress: (done, total) => progress.show(done, total),
    });
    return { entries, ids };
  } finally {
    progress[Symbol.dispose]();
    if (failures.length) {
      warn(`left out ${counted(failures.length, "file")}: ${failures[0]}${failures[1] ? ", …" : ""}`);
    }
  }
}
