import type { Client, Launch } from "../../model/client.ts";
import { env } from "../../storage/user_folders.ts";
import { databaseVersion } from "./database.ts";
import { holdsSessions, usualDatabase } from "./folders.ts";

export const client: Client = {
  instructionFiles: ["AGENTS.md"],
  enclosing: () => env("OPENCODE_SESSION_ID"),
  // 1.x does not say which session.
  encloses: () => env("OPENCODE") !== undefined,
  resume,
  switchTo: () => ["/sessions", "and choose the newest"],
  forkNote: "OpenCode resumes an export only after `opencode session import FILE`, or in 1.x `opencode import FILE`",
};

function resume(path: string, id: string): Launch | null {
  if (!holdsSessions(path)) return null;
  const argv = ["opencode", "--session", id];
  if (path === usualDatabase()) return { argv };
  // The background service of 2.x has the usual database open.
  return { argv: databaseVersion(path) === 2 ? [...argv, "--standalone"] : argv, env: { OPENCODE_DB: path } };
}
