import { absolute, dirname, join } from "../../storage/paths.ts";
import { env, homeFolder } from "../../storage/user_folders.ts";
import { isDatabase } from "../shared/sqlite.ts";

/** The client follows the XDG rules on every system. */
export function dataFolder(): string {
  return absolute(env("XDG_DATA_HOME") ?? join(homeFolder(), ".local/share"), "opencode");
}

/** The database that `opencode` opens if it is started from here. */
export function usualDatabase(): string {
  return absolute(dataFolder(), env("OPENCODE_DB") ?? "opencode.db");
}

export function folders(): string[] {
  return [...new Set([dataFolder(), dirname(usualDatabase())])];
}

/** Whether `path` is a database, as against an export. A listing asks for each session, so the name comes first. */
export function holdsSessions(path: string): boolean {
  return path.endsWith(".db") || isDatabase(path);
}
