import type { Fork } from "../../model/plan.ts";
import type { Session } from "../../model/session.ts";
import type { Found, Store } from "../../model/store.ts";
import { absolute, basename, dirname, filesUnder, join } from "../../storage/paths.ts";
import { env, homeFolder } from "../../storage/user_folders.ts";

/** Pi expands `~` in its variables itself. */
function folderIn(variable: string): string | undefined {
  return env(variable)?.replace(/^~(?=$|[/\\])/, homeFolder);
}

export function folders(): string[] {
  const agent = (): string => folderIn("PI_CODING_AGENT_DIR") ?? join(homeFolder(), ".pi/agent");
  return [absolute(folderIn("PI_CODING_AGENT_SESSION_DIR") ?? join(agent(), "sessions"))];
}

/** Sessions lie in a folder for each project, or side by side in a chosen one. Extensions put subagents' deeper. */
export const locate: Store["locate"] = (_settings, subagents) => {
  const [root] = folders();
  return filesUnder(root).flatMap((file): Found | [] => {
    const path = `${root}/${file}`, subagent = file.indexOf("/") !== file.lastIndexOf("/");
    return file.endsWith(".jsonl") && (subagents || !subagent) ? { path, id: idIn(path), subagent } : [];
  });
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

export function forkPath({ path }: Pick<Session, "path">, { id, time }: Fork): string {
  return join(dirname(path), `${time.replace(/[:.]/g, "-")}_${id}.jsonl`);
}
