import { asString, type Json, parseObject } from "../../jsonl/json.ts";
import type { Fork } from "../../model/plan.ts";
import type { Session } from "../../model/session.ts";
import type { FolderSettings, Found, Store } from "../../model/store.ts";
import { absolute, basename, dirname, filesUnder, folderEntries, isInside, join } from "../../storage/paths.ts";
import { env, homeFolder } from "../../storage/user_folders.ts";

const TIMED_NAME = /^\d{4}-[\dT-]+Z_.+\.jsonl$/;

/** Pi expands `~` in its variables and settings itself. */
export function expanded(folder: string | undefined): string | undefined {
  return folder?.replace(/^~(?=$|[/\\])/, homeFolder);
}

export function agentFolder(): string {
  return absolute(expanded(env("PI_CODING_AGENT_DIR")) ?? join(homeFolder(), ".pi/agent"));
}

export function folders(): string[] {
  return [absolute(expanded(env("PI_CODING_AGENT_SESSION_DIR")) ?? join(agentFolder(), "sessions"))];
}

/**
 * The folders that the setting `sessionDir` names, the user's and this project's. They are not among `folders`, which
 * are wholly Pi's: a setting may name any folder, and a project's comes with a cloned repository.
 */
function chosenFolders(): string[] {
  if (env("PI_CODING_AGENT_SESSION_DIR")) return [];
  const usersFolder = sessionDirIn(join(agentFolder(), "settings.json")), chosen: string[] = [];
  // Pi takes a relative folder from where it was started, which may be above where pare is.
  for (let start = absolute("."), below; start !== below; below = start, start = dirname(start)) {
    const named = [usersFolder, sessionDirIn(join(start, ".pi/settings.json"))];
    chosen.push(...named.flatMap((folder) => folder ? absolute(start, folder) : []));
  }
  return [...new Set(chosen)];
}

function sessionDirIn(settings: string): string | undefined {
  return expanded(asString(readSettings(settings).sessionDir));
}

function readSettings(path: string): Json {
  try {
    return Deno.statSync(path).isFile && parseObject(Deno.readTextFileSync(path).trimStart()) || {};
  } catch {
    return {};
  }
}

/** The user's own settings. A project's come with a cloned repository, and must not say where pare writes. */
export function usersSettings(): Json {
  return readSettings(join(agentFolder(), "settings.json"));
}

/** Sessions lie in a folder for each project, or side by side in a chosen one. Extensions put subagents' deeper. */
export const locate = (_settings: FolderSettings, subagents: boolean): Found[] => {
  const [root] = folders();
  const found = filesUnder(root).flatMap((file): Found | [] => {
    const path = `${root}/${file}`, subagent = file.indexOf("/") !== file.lastIndexOf("/");
    return file.endsWith(".jsonl") && (subagents || !subagent) ? { path, id: idIn(path), subagent } : [];
  });
  const chosen = chosenFolders().flatMap((folder) =>
    folderEntries(folder).filter(({ name }) => TIMED_NAME.test(name)).map(({ name }) => `${folder}/${name}`)
  );
  return found.concat(chosen.filter((path) => !isInside(path, root)).map((path) => ({ path, id: idIn(path) })));
};

/** A file is named `TIME_ID.jsonl`. */
function idIn(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1).replace(/^\d{4}-[\dT-]+Z_|\.jsonl$/g, "");
}

export const identify: Store["identify"] = (path) => ({ id: idIn(path) });

export const project: Store["project"] = (path, { cwd }) =>
  cwd === undefined ? basename(dirname(path)) : `--${cwd.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-")}--`;

export function enclosing(): string | undefined {
  return env("PI_SESSION_FILE") ?? env("PI_SESSION_ID");
}

export function forkPath({ path }: Pick<Session, "path">, fork: Fork): string {
  return join(dirname(path), fileName(fork));
}

export function fileName({ id, time }: Fork): string {
  return `${time.replace(/[:.]/g, "-")}_${id}.jsonl`;
}
