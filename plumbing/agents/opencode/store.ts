import type { Fork } from "../../model/plan.ts";
import type { Session } from "../../model/session.ts";
import type { FolderSettings, LocatedFile, StepFile, Store, Traces, UnreadSessions } from "../../model/store.ts";
import { absolute, basename, dirname, exists, filesUnder, folderEntries, join } from "../../storage/paths.ts";
import { env, homeFolder } from "../../storage/user_folders.ts";
import { startsDatabase } from "../shared/sqlite.ts";
import { databaseVersion, hasSession, openRows, sessionsIn, sessionStamp } from "./database.ts";
import type { Facts, OpenCodeSession } from "./describe.ts";
import { EXPORT_FILE, startsExport } from "./export_file.ts";
import { dataFolder, folders, holdsSessions, usualDatabase } from "./folders.ts";
import { SESSION_IDS } from "./ids.ts";

/** Each release channel has its own. */
const DATABASE_NAME = /^opencode(-[\w.-]+)?\.db$/;

export const store: Store<Facts> = {
  folders,
  locate,
  unread,
  identify: () => ({}),
  // The client's own name for a project is a commit's hash, which tells people nothing.
  project: (path, { cwd }) => cwd ?? basename(dirname(path)),
  recognisesBytes,
  open: ({ path, id }, ends) => holdsSessions(path) ? openRows(path, id, ends) : undefined,
  document: EXPORT_FILE,
  ids: SESSION_IDS,
  forkPath,
  newPath: usualDatabase,
  stepFiles,
  traces,
  database: {
    holds: holdsSessions,
    stamp: sessionStamp,
    removalHint: (id) => `\`opencode session delete ${id}\` removes it.`,
    importer: {
      has: (session) => exists(session.path) && hasSession(session),
      add: async (session, written) => (await import("./program.ts")).importFile(session, written),
      remove: async (session) => (await import("./program.ts")).deleteSession(session),
    },
  },
};

function locate(_settings: FolderSettings, subagents: boolean): LocatedFile[] {
  const data = dataFolder(), names = folderEntries(data).map(({ name }) => name);
  const channels = names.filter((name) => DATABASE_NAME.test(name)).map((name) => join(data, name));
  const paths = [...new Set([usualDatabase(), ...channels])].filter(exists);
  return paths.flatMap(sessionsOf).filter(({ subagent }) => subagents || !subagent);
}

function unread(): UnreadSessions[] {
  const folder = join(dataFolder(), "storage/session");
  const ids = filesUnder(folder).filter((file) => file.endsWith(".json")).map((file) => basename(file, ".json"));
  return [{
    ids,
    folder,
    reason: "OpenCode wrote such files before 1.2, and moves them into its database when 1.x first starts.",
  }];
}

function sessionsOf(path: string): LocatedFile[] {
  try {
    return sessionsIn(path);
  } catch {
    return [{ path }]; // a listing reports it as unreadable, and a search for an id passes it by
  }
}

/** Its logs, prompt history and oversized outputs are files. Its credentials are in `auth.json` and the database. */
function traces(): Traces {
  const data = dataFolder(), state = absolute(env("XDG_STATE_HOME") ?? join(homeFolder(), ".local/state"), "opencode");
  return {
    maskable: [
      ...["log", "tool-output", "shell", "storage"].map((name) => join(data, name)),
      ...["prompt-history.jsonl", "prompt-stash.jsonl"].map((name) => join(state, name)),
    ],
    readOnly: [
      ...["", "-wal"].map((part) => usualDatabase() + part),
      // A git store for each project, with the files as they were at each step.
      join(data, "snapshot"),
      ...folderEntries(data).filter(({ isFile }) => isFile).map(({ name }) => join(data, name)),
    ],
  };
}

function recognisesBytes(head: Uint8Array, path: string): boolean {
  if (!startsDatabase(head)) return startsExport(head);
  try {
    return databaseVersion(path) !== undefined;
  } catch {
    return DATABASE_NAME.test(basename(path));
  }
}

function forkPath({ path }: Session, { id }: Fork): string {
  return holdsSessions(path) ? path : join(dirname(path), `${id}.json`);
}

function stepFiles({ messages }: OpenCodeSession): StepFile[] {
  return messages.flatMap(({ index, facts }) =>
    facts.outputFiles?.map((path): StepFile => ({ kind: "output", path, index })) ?? []
  );
}
