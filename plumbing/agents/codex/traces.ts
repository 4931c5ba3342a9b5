import type { SessionFile } from "../../model/session.ts";
import type { LeftText, Traces } from "../../model/store.ts";
import { absolute, folderEntries, join } from "../../storage/paths.ts";
import { env, homeFolder } from "../../storage/user_folders.ts";
import { hasRowsOf } from "../shared/database_rows.ts";
import { homeTraces } from "../shared/store.ts";
import { currentHome, homeOf, settingOf } from "./folders.ts";

const MASKABLE = [
  "sessions",
  "archived_sessions",
  "history.jsonl",
  "session_index.jsonl",
  "log",
  "shell_snapshots",
  "memories",
];
/** Programs, and checkouts of the user's projects. */
const SKIPPED = ["plugins", "packages", "bin", "tmp", ".tmp", "vendor_imports", "worktrees"];

const DATABASE_NAME = /\.sqlite(?:-wal|-journal)?$/;

export function traces(): Traces {
  const { maskable, readOnly } = homeTraces(currentHome(), MASKABLE, SKIPPED);
  return { maskable, readOnly: [...readOnly, ...databaseFiles(currentHome())] };
}

/** Codex keeps a thread's first prompt for its picker, and all of it for its display. */
export function leftInDatabases({ path, id }: SessionFile): LeftText[] {
  if (id === undefined) return [];
  const databases = databaseFiles(homeOf(path) ?? currentHome()).filter((file) => file.endsWith(".sqlite"));
  const hint = `\`codex delete --force ${id}\` removes its rows, and SQLite's VACUUM then clears the freed pages.`;
  return databases.filter((database) => hasRowsOf(database, id)).map((path) => ({ path, hint }));
}

/** A setting or a variable may move them into any folder, and the desktop app has its own. Older ones stay behind. */
function databaseFiles(home: string): string[] {
  const setting = settingOf(home, "sqlite_home")?.replace(/^~(?=$|[/\\])/, homeFolder) ?? home;
  const variable = env("CODEX_SQLITE_HOME") ?? home;
  const folders = new Set([home, join(home, "sqlite"), absolute(home, setting), absolute(variable)]);
  return [...folders].flatMap((folder) =>
    folderEntries(folder).filter(({ name }) => DATABASE_NAME.test(name)).map(({ name }) => join(folder, name))
  );
}
