import type { FolderSettings } from "../../model/store.ts";
import { absolute, join } from "../../storage/paths.ts";
import { env, homeFolder } from "../../storage/user_folders.ts";

/** A session's id with more after it: a transcript that the client set aside, or a copy that a sync tool made. */
export const COPY_NAME = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(?!$|\.jsonl$)/i;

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
