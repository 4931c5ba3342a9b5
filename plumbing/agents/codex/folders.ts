import { absolute, dirname, exists, filesUnder, folderEntries, join } from "../../storage/paths.ts";
import { env, expandHome, homeFolder } from "../../storage/user_folders.ts";
import { readIfThere } from "../shared/store.ts";

/** The thread's id and, in a file that continues it after a backtrack, the file's own. */
export const ROLLOUT_NAME = /(?:^|\/)rollout-[\dT-]{19}-([\da-f-]{36})(?:_([\da-f-]{36}))?\.jsonl(\.zst)?$/i;
const IN_HOME = /^(.*)\/(?:sessions(?:\/\d+){0,3}|archived_sessions)\/rollout-[^/]+$/;
const DATABASE_NAME = /\.sqlite(?:-wal|-journal)?$/;

interface Rollout {
  readonly path: string;
  readonly thread: string;
  /** Its own id, where that is not the thread's. */
  readonly continuation?: string;
  readonly compressed: boolean;
}

export function defaultHome(): string {
  return join(homeFolder(), ".codex");
}

export function currentHome(): string {
  return absolute(env("CODEX_HOME") ?? defaultHome());
}

/** The Codex folder that holds the rollout at `path`, unless that is a loose file. */
export function homeOf(path: string): string | undefined {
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

/**
 * Where rollouts were last seen, since a listing may look for the bases of thousands of forks. It cannot go stale: an
 * entry counts only while its file exists, and an id that it lacks makes the folders be read again.
 */
const rolloutPaths = new Map<string, string>();

/** The file with this rollout id: in the Codex folder of the rollout at `near`, beside it, or in the current one. */
export function findRollout(id: string, near: string): string | undefined {
  const home = homeOf(near), keyOf = (id: string): string => `${home ?? dirname(near)} ${id}`;
  const known = rolloutPaths.get(keyOf(id));
  if (known && exists(known)) return known;
  rolloutPaths.delete(keyOf(id));
  const elsewhere = home === undefined ? rolloutsOfHome(currentHome()) : [];
  for (const { path, thread, continuation = thread } of elsewhere.concat(rolloutsNear(near))) {
    rolloutPaths.set(keyOf(continuation), path);
  }
  return rolloutPaths.get(keyOf(id));
}

function rolloutsOfHome(home: string): Rollout[] {
  return foldersIn(home).flatMap((folder) => rolloutsIn(folder));
}

/** One file for each thread. */
export function latestRollouts(home: string): Rollout[] {
  const latest = new Map<string, Rollout>();
  for (const rollout of rolloutsOfHome(home)) {
    const other = latest.get(rollout.thread);
    if (!other || supersedes(rollout, other)) latest.set(rollout.thread, rollout);
  }
  return [...latest.values()];
}

/** The times in two names can tie, and UUIDv7 ids cannot. */
function supersedes({ continuation = "", compressed }: Rollout, other: Rollout): boolean {
  const { continuation: others = "" } = other;
  return continuation === others ? other.compressed && !compressed : continuation > others;
}

/** The rollouts in the Codex folder of the one at `path`, or beside that if it is a loose file. */
export function rolloutsNear(path: string): Rollout[] {
  const home = homeOf(path), folder = dirname(path);
  if (home !== undefined) return rolloutsOfHome(home);
  return rolloutsIn(folder, folderEntries(folder).map(({ name }) => name));
}

/** A setting or a variable may move the databases into any folder, and the desktop app has its own. Older ones stay behind. */
export function databaseFiles(home: string): string[] {
  const setting = expandHome(settingOf(home, "sqlite_home") ?? home);
  const variable = env("CODEX_SQLITE_HOME") ?? home;
  const folders = new Set([home, join(home, "sqlite"), absolute(home, setting), absolute(variable)]);
  return [...folders].flatMap((folder) =>
    folderEntries(folder).filter(({ name }) => DATABASE_NAME.test(name)).map(({ name }) => join(folder, name))
  );
}

/** The provider that Codex is set to use, which a header without one must name. */
export function defaultProvider(home: string): string {
  return settingOf(home, "model_provider") ?? "openai";
}

/** A string at the top level of `config.toml`. */
function settingOf(home: string, name: string): string | undefined {
  const [topLevel] = readIfThere(`${home}/config.toml`).split(/^\s*\[/m, 1);
  return new RegExp(String.raw`^\s*${name}\s*=\s*["']([^"']+)`, "m").exec(topLevel)?.[1];
}
