import { absolute, dirname, join } from "../../storage/paths.ts";
import { env, homeFolder } from "../../storage/user_folders.ts";

export const IN_HOME = /^(.*)\/session-state\/([^/]+)\/events\.jsonl$/s;

export function defaultHome(): string {
  return join(homeFolder(), ".copilot");
}

export function currentHome(): string {
  return absolute(env("COPILOT_HOME") ?? defaultHome());
}

export function pathIn(home: string, id: string): string {
  return `${home}/session-state/${id}/events.jsonl`;
}

/** The folder that is this session's alone, unless its events are a loose file. */
export function ownFolder(path: string): string | undefined {
  return IN_HOME.test(path) ? dirname(path) : undefined;
}

export function folders(): string[] {
  return [`${currentHome()}/session-state`];
}
