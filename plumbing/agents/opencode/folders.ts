import type { Fork } from "../../model/plan.ts";
import type { Session } from "../../model/session.ts";
import type { Found, Store, Traces } from "../../model/store.ts";
import { absolute, basename, dirname, exists, folderEntries, join } from "../../storage/paths.ts";
import { env, homeFolder } from "../../storage/user_folders.ts";
import { isDatabase, startsDatabase } from "../shared/sqlite.ts";
import { databaseVersion, sessionsIn } from "./database.ts";
import { startsExport } from "./export_file.ts";

/** Each release channel has its own. */
const DATABASE_NAME = /^opencode(-[\w.-]+)?\.db$/;

/** The client follows the XDG rules on every system. */
function dataFolder(): string {
  return absolute(env("XDG_DATA_HOME") ?? join(homeFolder(), ".local/share"), "opencode");
}

/** The database that `opencode` opens if it is started from here. */
export function usualDatabase(): string {
  return absolute(dataFolder(), env("OPENCODE_DB") ?? "opencode.db");
}

export function folders(): string[] {
  return [...new Set([dataFolder(), dirname(usualDatabase())])];
}

export const locate: Store["locate"] = (_settings, subagents) => {
  const data = dataFolder(), names = folderEntries(data).map(({ name }) => name);
  const paths = new Set([
    usualDatabase(),
    ...names.filter((name) => DATABASE_NAME.test(name)).map((n) => join(data, n)),
  ]);
  return [...paths].filter(exists).flatMap(sessionsOf).filter(({ subagent }) => subagents || !subagent);
};

function sessionsOf(path: string): Found[] {
  try {
    return sessionsIn(path);
  } catch {
    return [{ path }]; // a listing reports it as unreadable, and a search for an id passes it by
  }
}

/** Its logs, prompt history and oversized outputs are files. Its credentials are in `auth.json` and the database. */
export function traces(): Traces {
  const data = dataFolder(), state = absolute(env("XDG_STATE_HOME") ?? join(homeFolder(), ".local/state"), "opencode");
  return {
    maskable: [
      ...["log", "tool-output", "shell", "storage"].map((name) => join(data, name)),
      ...["prompt-history.jsonl", "prompt-stash.jsonl"].map((name) => join(state, name)),
    ],
    readOnly: [
      usualDatabase(),
      ...folderEntries(data).filter(({ isFile }) => isFile).map(({ name }) => join(data, name)),
    ],
  };
}

export function recognisesBytes(head: Uint8Array, path: string): boolean {
  if (!startsDatabase(head)) return startsExport(head);
  try {
    return databaseVersion(path) !== undefined;
  } catch {
    return DATABASE_NAME.test(basename(path));
  }
}

/** Whether `path` is a database, as against an export. A listing asks for each session, so the name comes first. */
export function holdsSessions(path: string): boolean {
  return path.endsWith(".db") || isDatabase(path);
}

/** The client's own name for a project is a commit's hash, which tells people nothing. */
export const project: Store["project"] = (path, { cwd }) => cwd ?? basename(dirname(path));

export function forkPath({ path }: Session, { id }: Fork): string {
  return holdsSessions(path) ? path : join(dirname(path), `${id}.json`);
}
