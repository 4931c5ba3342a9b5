import { asString, type Json, parseObject } from "../../jsonl/json.ts";
import { absolute, ancestorsOf, join, targetStatOf } from "../../storage/paths.ts";
import { env, expandHome, homeFolder } from "../../storage/user_folders.ts";
import { readIfThere } from "../shared/store.ts";

/** Pi expands `~` in its variables and settings itself. */
export function agentFolder(): string {
  return absolute(expandHome(env("PI_CODING_AGENT_DIR") ?? join(homeFolder(), ".pi/agent")));
}

export function folders(): string[] {
  return [absolute(expandHome(env("PI_CODING_AGENT_SESSION_DIR") ?? join(agentFolder(), "sessions")))];
}

/**
 * The folders that the setting `sessionDir` names, the user's and this project's. They are not among `folders`, which
 * are wholly Pi's: a setting may name any folder, and a project's comes with a cloned repository.
 */
export function chosenFolders(): string[] {
  if (env("PI_CODING_AGENT_SESSION_DIR")) return [];
  const usersFolder = sessionDirIn(usersSettings()), chosen: string[] = [];
  // Pi takes a relative folder from where it was started, which may be above where pare is.
  for (const start of ancestorsOf(absolute("."))) {
    const named = [usersFolder, sessionDirIn(readSettings(join(start, ".pi/settings.json")))];
    chosen.push(...named.flatMap((folder) => folder ? absolute(start, folder) : []));
  }
  return [...new Set(chosen)];
}

/** Empty if the settings name none. */
export function sessionDirIn({ sessionDir }: Json): string {
  return expandHome(asString(sessionDir) ?? "");
}

function readSettings(path: string): Json {
  // Reading a pipe would never end.
  if (!targetStatOf(path)?.isFile) return {};
  return parseObject(readIfThere(path)) ?? {};
}

/** The user's own settings. A project's come with a cloned repository, and must not say where pare writes. */
export function usersSettings(): Json {
  return readSettings(join(agentFolder(), "settings.json"));
}
