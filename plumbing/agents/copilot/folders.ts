import type { Launch } from "../../model/client.ts";
import { type Fork, isChanged, type Plan } from "../../model/plan.ts";
import type { Session } from "../../model/session.ts";
import type { Found, SideFile, Store } from "../../model/store.ts";
import { isRunning } from "../../storage/is_running.ts";
import {
  absolute,
  basename,
  dirname,
  exists,
  filesUnder,
  folderEntries,
  isSamePath,
  join,
} from "../../storage/paths.ts";
import { env, homeFolder } from "../../storage/user_folders.ts";
import { nameIn } from "./workspace.ts";

const IN_HOME = /^(.*)\/session-state\/([^/]+)\/events\.jsonl$/s;
const LOCK = /^inuse\.(\d+)\.lock$/;
/** The plan, the database that holds the task list, and the agent's own notes. */
const WORK_FILE = /^(?:plan\.md$|session\.db(?:-wal)?$|files\/|research\/)/;

function defaultHome(): string {
  return join(homeFolder(), ".copilot");
}

function currentHome(): string {
  return absolute(env("COPILOT_HOME") ?? defaultHome());
}

function pathIn(home: string, id: string): string {
  return `${home}/session-state/${id}/events.jsonl`;
}

export function folders(): string[] {
  return [`${currentHome()}/session-state`];
}

/** The client makes a session's folder before anything is asked, and its events only then. */
export function locate(): Found[] {
  const home = currentHome();
  return folderEntries(`${home}/session-state`).flatMap(({ name: id }) => {
    const path = pathIn(home, id);
    return exists(path) ? { path, id, ...nameIn(dirname(path)) } : [];
  });
}

export const identify: Store["identify"] = (path) =>
  basename(path) === "events.jsonl" ? { id: IN_HOME.exec(path)?.[2], ...nameIn(dirname(path)) } : {};

export const project: Store["project"] = (path, { cwd }) => basename(cwd ?? dirname(path)) || "/";

export function newPath({ id }: Fork): string {
  return pathIn(currentHome(), id);
}

export function forkPath({ path }: Pick<Session, "path">, { id }: Fork): string {
  return pathIn(IN_HOME.exec(path)?.[1] ?? currentHome(), id);
}

/** Checkpoints are copies of the summaries, so they stay behind once one of those changes. */
export function sideFiles(session: Session, plan: Plan, fork: Fork): SideFile[] {
  if (!IN_HOME.test(session.path)) return [];
  const from = dirname(session.path), to = dirname(forkPath(session, fork));
  const keepsSummaries = !session.messages.some((event) =>
    event.blocks[0]?.use === "summary" && isChanged(plan, event, 0)
  );
  return filesUnder(from).filter((file) => WORK_FILE.test(file) || (keepsSummaries && file.startsWith("checkpoints/")))
    .map((file) => ({ from: join(from, file), to: join(to, file) }));
}

export const traces: Store["traces"] = () => {
  const home = currentHome();
  const maskable = ["session-state", "logs", "command-history-state.json"].map((name) => join(home, name));
  return { maskable, readOnly: [home] };
};

export function enclosing(): string | undefined {
  return env("COPILOT_AGENT_SESSION_ID");
}

/** The client finds a session by the name of its folder, and only in its own home. */
export function resume(path: string): Launch | null {
  const [, home, id] = IN_HOME.exec(path) ?? [];
  if (home === undefined) return null;
  const argv = ["copilot", `--resume=${id}`];
  const isDefault = isSamePath(home, defaultHome()) && isSamePath(home, currentHome());
  return isDefault ? { argv } : { argv, env: { COPILOT_HOME: home } };
}

/** A client that crashed leaves its lock behind. */
export function refusesInPlace({ path }: Pick<Session, "path">): string | undefined {
  const pids = folderEntries(dirname(path)).map(({ name }) => Number(LOCK.exec(name)?.[1]));
  const pid = pids.find(isRunning);
  return pid === undefined ? undefined : `it is open in Copilot CLI (process ${pid})`;
}
