import type { Client, Launch } from "../../model/client.ts";
import type { Session } from "../../model/session.ts";
import { isRunning } from "../../storage/is_running.ts";
import { dirname, folderEntries, isSamePath } from "../../storage/paths.ts";
import { env } from "../../storage/user_folders.ts";
import { currentHome, defaultHome, IN_HOME } from "./folders.ts";

const LOCK = /^inuse\.(\d+)\.lock$/;

export const client: Client = {
  instructionFiles: ["AGENTS.md", ".github/copilot-instructions.md"],
  enclosing: () => env("COPILOT_AGENT_SESSION_ID"),
  resume,
  switchTo: (_path, id) => [`/resume ${id}`],
  signOfUse,
  refusesInPlace: signOfUse,
};

/** The client finds a session by the name of its folder, and only in its own home. */
function resume(path: string): Launch | null {
  const [, home, id] = IN_HOME.exec(path) ?? [];
  if (home === undefined) return null;
  const argv = ["copilot", `--resume=${id}`];
  const isDefault = isSamePath(home, defaultHome()) && isSamePath(home, currentHome());
  return isDefault ? { argv } : { argv, env: { COPILOT_HOME: home } };
}

/** A client that crashed leaves its lock behind. */
function signOfUse({ path }: Pick<Session, "path">): string | undefined {
  const pids = folderEntries(dirname(path)).map(({ name }) => Number(LOCK.exec(name)?.[1]));
  const pid = pids.find(isRunning);
  return pid === undefined ? undefined : `it is open in Copilot CLI (process ${pid})`;
}
