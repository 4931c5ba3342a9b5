import type { Launch } from "../../model/client.ts";
import type { Fork } from "../../model/plan.ts";
import type { Session } from "../../model/session.ts";
import type { Found, Store } from "../../model/store.ts";
import { isRunning } from "../../storage/is_running.ts";
import { absolute, basename, dirname, exists, folderEntries, isSamePath, join } from "../../storage/paths.ts";
import { env, homeFolder } from "../../storage/user_folders.ts";
import { nameIn } from "./workspace.ts";

const IN_HOME = /^(.*)\/session-state\/([^/]+)\/events\.jsonl$/s;
const LOCK = /^inuse\.(\d+)\.lock$/;

function defaultHome(): string {
  return join(homeFolder(), ".copilot");
}

function currentHome(): string {
  return absolute(env("COPILOT_HOME") ?? defaultHome());
}

function pathIn(home: string, id: string): string {
  return `${home}/session-state/${id}/events.jsonl`;
}

/** The folder that is this session's alone, unless its events are a loose file. */
export function folderOf(path: string): string | undefined {
  return IN_HOME.test(path) ? dirname(path) : undefined;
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

export const project: Store["project"] = (path, { cwd, lastCwd }) => basename(lastCwd ?? cwd ?? dirname(path)) || "/";

export function newPath({ id }: Pick<Fork, "id">): string {
  return pathIn(currentHome(), id);
}

export function forkPath({ path }: Pick<Session, "path">, { id }: Fork): string {
  return pathIn(IN_HOME.exec(path)?.[1] ?? currentHome(), id);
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
export function signOfUse({ path }: Pick<Session, "path">): string | undefined {
  const pids = folderEntries(dirname(path)).map(({ name }) => Number(LOCK.exec(name)?.[1]));
  const pid = pids.find(isRunning);
  return pid === undefined ? undefined : `it is open in Copilot CLI (process ${pid})`;
}
