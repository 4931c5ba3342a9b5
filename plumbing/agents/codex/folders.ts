import { asString, parseObject } from "../../jsonl/json.ts";
import type { Launch } from "../../model/client.ts";
import type { Fork } from "../../model/plan.ts";
import type { Session } from "../../model/session.ts";
import type { Found, Store } from "../../model/store.ts";
import { absolute, basename, dirname, exists, filesUnder, folderEntries, join } from "../../storage/paths.ts";
import { env, homeFolder } from "../../storage/user_folders.ts";

/** The thread's id and, in a file that continues it after a backtrack, the file's own. */
const ROLLOUT_NAME = /(?:^|\/)rollout-[\dT-]{19}-([\da-f-]{36})(?:_([\da-f-]{36}))?\.jsonl(\.zst)?$/i;
const IN_HOME = /^(.*)\/(?:sessions(?:\/\d+){0,3}|archived_sessions)\/rollout-[^/]+$/;

interface Rollout {
  readonly path: string;
  readonly thread: string;
  /** Its own id, where that is not the thread's. */
  readonly continuation?: string;
  readonly compressed: boolean;
}

function defaultHome(): string {
  return join(homeFolder(), ".codex");
}

function currentHome(): string {
  return absolute(env("CODEX_HOME") ?? defaultHome());
}

/** The Codex folder that holds the rollout at `path`, unless that is a loose file. */
function homeOf(path: string): string | undefined {
  return IN_HOME.exec(path)?.[1];
}

function foldersIn(home: string): string[] {
  return [`${home}/sessions`, `${home}/archived_sessions`];
}

export function folders(): string[] {
  return foldersIn(currentHome());
}

function rolloutsIn(folder: string, files: string[] = filesUnder(folder)): Rollout[] {
  return files.flatMap((file) => {
    const [, thread, continuation, zst] = ROLLOUT_NAME.exec(file) ?? [];
    return thread ? { path: `${folder}/${file}`, thread, continuation, compressed: Boolean(zst) } : [];
  });
}

/** One file for each thread. Only its header tells a subagent's from others, so those are among them. */
export function locate(): Found[] {
  const latest = new Map<string, Rollout>(), names = namesIn(currentHome());
  for (const rollout of folders().flatMap((folder) => rolloutsIn(folder))) {
    const other = latest.get(rollout.thread);
    if (!other || supersedes(rollout, other)) latest.set(rollout.thread, rollout);
  }
  return Array.from(latest.values(), ({ path, thread }) => ({ path, id: thread, title: names.get(thread) }));
}

/** The times in two names can tie, and UUIDv7 ids cannot. */
function supersedes({ continuation = "", compressed }: Rollout, other: Rollout): boolean {
  return continuation === (other.continuation ?? "")
    ? other.compressed && !compressed
    : continuation > (other.continuation ?? "");
}

// A listing may look for the bases of many forks.
const rolloutPaths = new Map<string, string>();

/** The file with this rollout id: in the Codex folder of the rollout at `near`, beside it, or in the current one. */
export function findRollout(id: string, near: string): string | undefined {
  const home = homeOf(near), folder = home ?? dirname(near), known = rolloutPaths.get(`${folder} ${id}`);
  if (known && exists(known)) return known;
  rolloutPaths.delete(`${folder} ${id}`);
  const stored = foldersIn(home ?? currentHome()).flatMap((folder) => rolloutsIn(folder));
  const beside = home ? [] : rolloutsIn(folder, folderEntries(folder).map(({ name }) => name));
  for (const { path, thread, continuation = thread } of stored.concat(beside)) {
    rolloutPaths.set(`${folder} ${continuation}`, path);
  }
  return rolloutPaths.get(`${folder} ${id}`);
}

/** The rollouts in the Codex folder of the one at `path`, or beside that if it is a loose file. */
export function rolloutsNear(path: string): Rollout[] {
  const home = homeOf(path), folder = dirname(path);
  if (home !== undefined) return foldersIn(home).flatMap((folder) => rolloutsIn(folder));
  return rolloutsIn(folder, folderEntries(folder).map(({ name }) => name));
}

function readIfThere(path: string): string {
  try {
    return Deno.readTextFileSync(path).trimStart();
  } catch {
    return "";
  }
}

/** The names that the user gave to threads. Codex appends a line for each change. */
function namesIn(home: string): Map<unknown, string | undefined> {
  const entries = readIfThere(`${home}/session_index.jsonl`).split("\n").map(parseObject);
  return new Map(entries.map((entry) => [entry?.id, asString(entry?.thread_name) || undefined]));
}

export const identify: Store["identify"] = (path) => {
  const id = ROLLOUT_NAME.exec(path)?.[1], home = homeOf(path);
  return { id, title: id && home && namesIn(home).get(id) };
};

export const project: Store["project"] = (path, { cwd, lastCwd }) => basename(lastCwd ?? cwd ?? dirname(path)) || "/";

export function enclosing(): string | undefined {
  return env("CODEX_THREAD_ID");
}

export function signOfUse({ path, id }: Pick<Session, "path" | "id">): string | undefined {
  const home = homeOf(path), lock = `${home}/thread-writer-locks/${id}.lock`;
  return home !== undefined && exists(lock) ? `it is open in Codex, as ${lock} shows` : undefined;
}

/** Codex finds a session by its id alone, and only in its own folder. */
export function resume(path: string, id: string): Launch | null {
  const home = homeOf(path);
  if (home === undefined || id.startsWith("-")) return null;
  const argv = ["codex", "resume", id];
  return home === defaultHome() && home === currentHome() ? { argv } : { argv, env: { CODEX_HOME: home } };
}

/** Under the standard name in the folder of the day, both in local time. */
export function forkPath({ path }: Pick<Session, "path">, { id, time }: Fork): string {
  const date = new Date(time), local = new Date(date.getTime() - 60_000 * date.getTimezoneOffset());
  const stamp = local.toISOString().slice(0, 19).replaceAll(":", "-"), day = stamp.slice(0, 10).replaceAll("-", "/");
  return `${homeOf(path) ?? currentHome()}/sessions/${day}/rollout-${stamp}-${id}.jsonl`;
}

/** The provider that Codex is set to use, which a header without one must name. */
export function defaultProvider(path: string): string {
  const [topLevel] = readIfThere(`${homeOf(path) ?? currentHome()}/config.toml`).split(/^\s*\[/m, 1);
  return /^\s*model_provider\s*=\s*["']([^"']+)/m.exec(topLevel)?.[1] ?? "openai";
}
