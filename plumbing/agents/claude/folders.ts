import { parseObject } from "../../jsonl/json.ts";
import type { Launch } from "../../model/client.ts";
import type { FolderSettings, Found, Store } from "../../model/store.ts";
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
  realPath,
} from "../../storage/paths.ts";
import { env, homeFolder } from "../../storage/user_folders.ts";

/** A session's id with more after it: a transcript that the client set aside, or a copy that a sync tool made. */
const COPY = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(?!$|\.jsonl$)/i;

function defaultConfig(): string {
  return join(homeFolder(), ".claude");
}

export function folders({ claude, projectsDir }: FolderSettings): string[] {
  if (projectsDir !== undefined) return [absolute(projectsDir)];
  const configs = claude?.configDirs?.length ? claude.configDirs : [env("CLAUDE_CONFIG_DIR") ?? defaultConfig()];
  return [...new Set(configs.map((config) => absolute(config, "projects")))];
}

/** The Claude Code folder that holds the session at `path`, unless that is a loose file. */
export function configOf(path: string): string | undefined {
  return /^(.+)\/projects\/[^/]+\/[^/]+$/s.exec(path)?.[1];
}

/** The client does not offer copies, so they count only where subagents' sessions do. */
export function locate(settings: FolderSettings, subagents: boolean): Found[] {
  const found: Found[] = [];
  const add = (folder: string, name: string): void => {
    const subagent = name.startsWith("agent-");
    if (name.endsWith(".jsonl") && (subagents || !(subagent || COPY.test(name)))) {
      found.push({ path: `${folder}/${name}`, id: name.slice(0, -".jsonl".length), subagent });
    }
  };
  for (const projects of folders(settings)) {
    for (const project of folderEntries(projects)) {
      const folder = `${projects}/${project.name}`;
      // A moved project's old name may lead to its new one.
      if (project.isSymlink && isSamePath(dirname(realPath(folder)), projects)) continue;
      for (const { name, isDirectory } of folderEntries(folder)) {
        if (!isDirectory) add(folder, name);
        else if (subagents) {
          const paths = filesUnder(`${folder}/${name}/subagents`).map((file) => `${folder}/${name}/subagents/${file}`);
          for (const path of paths) if (basename(path).startsWith("agent-")) add(dirname(path), basename(path));
        }
      }
    }
  }
  return found;
}

export const identify: Store["identify"] = (path) => ({ id: basename(path).replace(/\.jsonl$/, "") });

export function project(path: string): string {
  return /\/([^/]+)\/[^/]+\/subagents\//.exec(path)?.[1] ?? path.split("/").at(-2)!;
}

export function enclosing(): string | undefined {
  return env("CLAUDE_CODE_SESSION_ID") ?? env("CLAUDE_SESSION_ID");
}

export function resume(path: string, id: string): Launch | null {
  if (id.startsWith("agent-")) return null;
  const config = configOf(path);
  // By id, the client looks only in its own folder.
  const byId = config && !id.startsWith("-") && !COPY.test(id) && path.endsWith(`/${id}.jsonl`);
  const argv = ["claude", "--resume", byId ? id : path];
  if (config === undefined) return { argv };
  if (!isSamePath(config, defaultConfig())) return { argv, env: { CLAUDE_CONFIG_DIR: config } };
  // Naming the default folder is not the same as naming none: the client then takes `.claude.json`, which has the
  // user's MCP servers, from inside it. That is right only for a user who always names it.
  const chosen = env("CLAUDE_CONFIG_DIR");
  const isUsual = !chosen || (isSamePath(chosen, config) && exists(join(config, ".claude.json")));
  return isUsual ? { argv } : { argv, env: { CLAUDE_CONFIG_DIR: null } };
}

export function refusesInPlace(session: { path: string; id: string }): string | undefined {
  if (session.id.startsWith("agent-")) return "it is a subagent's, which its parent session may still use";
  return signOfUse(session);
}

/** A running client leaves `sessions/PID.json`, and so does one that crashed. That folder also holds key files. */
export function signOfUse({ path, id }: { path: string; id: string }): string | undefined {
  const parent = /^(.+\/([^/]+))\/subagents\//.exec(path);
  if (parent) return signOfUse({ path: `${parent[1]}.jsonl`, id: parent[2] });
  const folder = join(configOf(path) ?? env("CLAUDE_CONFIG_DIR") ?? defaultConfig(), "sessions");
  for (const { name, isFile } of folderEntries(folder)) {
    if (!isFile || !name.endsWith(".json")) continue;
    const { pid, sessionId } = readClient(join(folder, name));
    if (sessionId === id && typeof pid === "number" && isRunning(pid)) {
      return `it is open in Claude Code (process ${pid})`;
    }
  }
}

function readClient(path: string): { pid?: unknown; sessionId?: unknown } {
  try {
    return parseObject(Deno.readTextFileSync(path)) ?? {};
  } catch {
    return {}; // the client has just ended
  }
}
