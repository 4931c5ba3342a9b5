import type { About } from "../../model/session.ts";
import type { FolderSettings } from "../../model/store.ts";
import { absolute, ancestorsOf, exists, folderEntries, isInside, join, realPath } from "../../storage/paths.ts";
import { env, homeFolder } from "../../storage/user_folders.ts";

/** A session's id with more after it: a transcript that the client set aside, or a copy that a sync tool made. */
export const COPY_NAME = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(?!$|\.jsonl$)/i;

/** The client cuts a project's longer name here, and adds a hash. */
const LONGEST_NAME = 200;

export function defaultConfig(): string {
  return join(homeFolder(), ".claude");
}

export function currentConfig(): string {
  return env("CLAUDE_CONFIG_DIR") ?? defaultConfig();
}

export function folders({ claude, projectsDir }: FolderSettings): string[] {
  if (projectsDir !== undefined) return [absolute(projectsDir)];
  const configs = claude?.configDirs?.length ? claude.configDirs : [currentConfig()];
  return [...new Set(configs.map((config) => absolute(config, "projects")))];
}

/** The Claude Code folder that holds the session at `path`, unless that is a loose file. */
export function configOf(path: string): string | undefined {
  return /^(.+)\/projects\/[^/]+\/[^/]+$/s.exec(path)?.[1];
}

export function project(path: string): string {
  return /\/([^/]+)\/[^/]+\/subagents\//.exec(path)?.[1] ?? path.split("/").at(-2)!;
}

/**
 * The folder in which a session last worked. A line's `cwd` also follows the shell's `cd`, so the best sign is the
 * project folder that holds the file: the client moves a session when it enters or leaves a worktree.
 */
export function workFolder(path: string, { cwd, lastCwd = cwd, movedTo }: About): string | undefined {
  if (cwd === undefined || lastCwd === undefined) return movedTo;
  const name = project(path), isFiled = (folder: string): boolean => isNameOf(name, folder);
  if (movedTo !== undefined && isWithin(lastCwd, movedTo)) return movedTo;
  if (isFiled(cwd) && (isWithin(lastCwd, cwd) || exists(cwd))) return movedTo ?? cwd;
  const last = ancestorsOf(lastCwd).find(isFiled) ?? (isWithin(lastCwd, cwd) ? cwd : lastCwd);
  // People who move a project rename its folder of sessions to match.
  return isFiled(last) || exists(last) ? last : folderNamed(name) ?? last;
}

/** A project's name before any cut. */
function slugOf(folder: string): string {
  return folder.replace(/[^A-Za-z0-9]/g, "-");
}

function isNameOf(name: string, folder: string): boolean {
  return name.slice(0, LONGEST_NAME) === slugOf(folder).slice(0, LONGEST_NAME);
}

function isWithin(path: string, folder: string): boolean {
  return path === folder || isInside(path, folder);
}

/** The folder on this machine for which the client would use `name`. The name alone does not show where its parts end. */
function folderNamed(name: string): string | undefined {
  const drive = /^([A-Za-z])--/.exec(name)?.[1];
  const below = (folder: string): string | undefined => {
    if (slugOf(folder) === name) return folder;
    const children = folderEntries(folder).filter(({ isFile }) => !isFile).map((entry) => join(folder, entry.name));
    return children.filter((child) => `${name}-`.startsWith(`${slugOf(child)}-`)).map(below).find(Boolean);
  };
  return below(drive ? `${drive}:/` : "/");
}

/** The name that the client gives a project's folder. */
export function projectName(cwd: string): string {
  const real = realPath(cwd), slug = slugOf(real);
  if (slug.length <= LONGEST_NAME) return slug;
  const native = Deno.build.os === "windows" ? real.replaceAll("/", "\\") : real;
  let hash = 0;
  for (let at = 0; at < native.length; at++) hash = (Math.imul(31, hash) + native.charCodeAt(at)) | 0;
  return `${slug.slice(0, LONGEST_NAME)}-${Math.abs(hash).toString(36)}`;
}
