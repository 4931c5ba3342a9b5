import type { Client, Launch } from "../../model/client.ts";
import type { Session } from "../../model/session.ts";
import { env } from "../../storage/user_folders.ts";
import { currentHome, defaultHome, homeOf } from "./folders.ts";

export const client: Client = {
  instructionFiles: ["AGENTS.md", "AGENTS.override.md"],
  enclosing: () => env("CODEX_THREAD_ID"),
  resume,
  switchTo: (_path, id) => [`/resume ${id}`],
  signOfUse,
  refusesInPlace: () => "Codex's caches and its own forks hold byte offsets into the file",
  forkNote: "Codex resumes only from its own sessions folder. Its picker lists a fork once it has been resumed by id.",
};

function signOfUse({ path, id }: Pick<Session, "path" | "id">): string | undefined {
  const home = homeOf(path), lock = `${home}/thread-writer-locks/${id}.lock`;
  if (home === undefined || !isHeld(lock)) return undefined;
  return "it is open in Codex, which holds a session for up to 100 s after `/quit`";
}

/** The file outlives a crash, and the `flock` on it does not. One that cannot be tried may be held. */
function isHeld(lock: string): boolean {
  try {
    using file = Deno.openSync(lock);
    return !file.tryLockSync();
  } catch (error) {
    return !(error instanceof Deno.errors.NotFound);
  }
}

/** Codex finds a session by its id alone, and only in its own folder. */
function resume(path: string, id: string): Launch | null {
  const home = homeOf(path);
  if (home === undefined || id.startsWith("-")) return null;
  const argv = ["codex", "resume", id];
  return home === defaultHome() && home === currentHome() ? { argv } : { argv, env: { CODEX_HOME: home } };
}
