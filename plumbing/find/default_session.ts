import { AGENTS } from "../agents/mod.ts";
import { PareError } from "../errors.ts";
import type { SessionFile } from "../model/session.ts";
import { isSamePath } from "../storage/paths.ts";
import { currentEnd } from "./current_end.ts";
import { type FindOptions, findSession } from "./find_session.ts";
import { findProject } from "./listing/find_project.ts";
import { stampFile } from "./listing/stamp_files.ts";
import { fileOf, lsSessions } from "./ls_sessions.ts";

/**
 * The session that is meant when none is named: the one that this process runs inside, else the newest of the project
 * that `cwd` is in. If a fork has superseded that, it is the current end of its lineage, and `superseded` names the other.
 */
export async function defaultSession(
  options: FindOptions = {},
  cwd: string = Deno.cwd(),
): Promise<{ file: SessionFile; enclosing: boolean; superseded?: SessionFile }> {
  const enclosing = await enclosingSession(options), first = enclosing ?? await newestSession(options, cwd);
  // Inside a client, the work goes on in that client.
  const file = await currentEnd(first, { ...options, agent: enclosing?.agent ?? options.agent });
  return { file, enclosing: enclosing !== undefined, superseded: file === first ? undefined : first };
}

/** The session that this process runs inside, if any. */
async function enclosingSession(options: FindOptions): Promise<SessionFile | undefined> {
  for (const agent of options.agent ? [options.agent] : AGENTS) {
    const name = agent.client.enclosing();
    try {
      if (name) return stampFile(await findSession(name, { ...options, agent })).file;
    } catch (error) {
      // A shell can outlive the session that set its variables.
      if (!(error instanceof PareError) || error.code === "ambiguous-session") throw error;
    }
  }
}

async function newestSession(options: FindOptions, cwd: string): Promise<SessionFile> {
  const project = findProject(cwd);
  // Being below this folder is not enough: all of a user's projects are below the home folder.
  const [entry] = await lsSessions({
    ...options,
    within: project,
    where: ({ cwd }) => isSamePath(findProject(cwd!).id, project.id),
    limit: 1,
  });
  if (entry) return fileOf(entry);
  throw new PareError(
    "session-not-found",
    `no session is named, and none was started in ${project.root}`,
    "`pare list` shows the sessions of every project.",
  );
}
