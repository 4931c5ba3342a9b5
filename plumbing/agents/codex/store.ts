import { asString, parseObject } from "../../jsonl/json.ts";
import type { Fork } from "../../model/plan.ts";
import type { SessionFile } from "../../model/session.ts";
import type { LeftText, LocatedFile, Store, Traces, UnreadSessions } from "../../model/store.ts";
import { folderEntries } from "../../storage/paths.ts";
import { isCompressed } from "../../storage/zstd.ts";
import { hasRowsOf } from "../shared/database_rows.ts";
import { UUIDS } from "../shared/ids.ts";
import { homeTraces, projectByFolder, readIfThere } from "../shared/store.ts";
import type { Facts } from "./describe.ts";
import { currentHome, databaseFiles, folders, homeOf, latestRollouts, ROLLOUT_NAME, rolloutsNear } from "./folders.ts";
import type { CodexSession, Links } from "./link.ts";
import { baseOf, open } from "./open.ts";

export const store: Store<Facts, Links> = {
  folders,
  traces,
  locate,
  unread,
  identify,
  project: projectByFolder,
  misnamed,
  recognisesBytes: isCompressed,
  open,
  ids: UUIDS,
  newPath: (session) => pathIn(currentHome(), session),
  forkPath: ({ path }, fork) => pathIn(homeOf(path) ?? currentHome(), fork),
  ownFiles,
  dependants,
  leftInDatabases,
};

/** Only its header tells a subagent's rollout from others, so those are among them. */
function locate(): LocatedFile[] {
  const home = currentHome(), names = namesIn(home);
  return latestRollouts(home).map(({ path, thread }) => ({ path, id: thread, title: names.get(thread) }));
}

function unread(): UnreadSessions[] {
  const [folder] = folders();
  const ids = folderEntries(folder).flatMap(({ name }) => /^rollout-.*([\da-f-]{36})\.json$/.exec(name)?.[1] ?? []);
  return [{
    ids,
    folder,
    reason: "The first Codex wrote them, each as one JSON document, which later ones do not resume.",
  }];
}

function identify(path: string): Pick<SessionFile, "id" | "title"> {
  const id = ROLLOUT_NAME.exec(path)?.[1], home = homeOf(path);
  return { id, title: id && home && namesIn(home).get(id) };
}

function misnamed({ path, id, about }: CodexSession): string | undefined {
  const named = ROLLOUT_NAME.exec(path)?.[1];
  if (named === undefined || named === id || homeOf(path) === undefined) return undefined;
  // A fork that is being checked still has its source's path.
  if (id !== about.id || named === about.origin) return undefined;
  return `the header has the id ${id}, and the file's name ${named}`;
}

/** The names that the user gave to threads. Codex appends a line for each change. */
function namesIn(home: string): Map<unknown, string | undefined> {
  const entries = readIfThere(`${home}/session_index.jsonl`).split("\n").map(parseObject);
  return new Map(entries.map((entry) => [entry?.id, asString(entry?.thread_name) || undefined]));
}

/** Under the standard name in the folder of the day, both in local time. */
function pathIn(home: string, { id, time }: Fork): string {
  const date = new Date(time), local = new Date(date.getTime() - 60_000 * date.getTimezoneOffset());
  const stamp = local.toISOString().slice(0, 19).replaceAll(":", "-"), day = stamp.slice(0, 10).replaceAll("-", "/");
  return `${home}/sessions/${day}/rollout-${stamp}-${id}.jsonl`;
}

/** A backtrack leaves the thread's earlier files where they are. */
function ownFiles({ path, id }: SessionFile): string[] {
  const others = rolloutsNear(path).filter(({ thread }) => thread === id).map((rollout) => rollout.path);
  return [...new Set([path, ...others])];
}

/** Codex's own forks hold only what is new, and name the file that has the rest. */
async function dependants({ path, id }: SessionFile): Promise<string[]> {
  const rollouts = rolloutsNear(path), found = new Set<string>();
  const own = rollouts.filter(({ thread }) => thread === id).map(({ thread, continuation }) => continuation ?? thread);
  for (const other of rollouts) {
    if (other.thread === id) continue;
    // A file that cannot be read builds on nothing.
    const base = await baseOf(other.path).catch(() => undefined);
    if (base !== undefined && own.includes(base)) found.add(other.thread);
  }
  return [...found];
}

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

function traces(): Traces {
  const { maskable, readOnly } = homeTraces(currentHome(), MASKABLE, SKIPPED);
  return { maskable, readOnly: [...readOnly, ...databaseFiles(currentHome())] };
}

/** Codex keeps a thread's first prompt for its picker, and all of it for its display. */
function leftInDatabases({ path, id }: SessionFile): LeftText[] {
  if (id === undefined) return [];
  const databases = databaseFiles(homeOf(path) ?? currentHome()).filter((file) => file.endsWith(".sqlite"));
  const hint = `\`codex delete --force ${id}\` removes its rows, and SQLite's VACUUM then clears the freed pages.`;
  return databases.filter((database) => hasRowsOf(database, id)).map((path) => ({ path, hint }));
}
