import { parseObject } from "../../jsonl/json.ts";
import type { Client, Launch } from "../../model/client.ts";
import type { Session } from "../../model/session.ts";
import { isRunning } from "../../storage/is_running.ts";
import { exists, folderEntries, isSamePath, join } from "../../storage/paths.ts";
import { env } from "../../storage/user_folders.ts";
import { readIfThere } from "../shared/store.ts";
import { configOf, COPY_NAME, currentConfig, defaultConfig } from "./folders.ts";

export const client: Client = {
  instructionFiles: ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"],
  enclosing: () => env("CLAUDE_CODE_SESSION_ID") ?? env("CLAUDE_SESSION_ID"),
  resume,
  switchTo: (_path, id) => [`/resume ${id}`],
  signOfUse,
  refusesInPlace,
};

function resume(path: string, id: string): Launch | null {
  if (id.startsWith("agent-")) return null;
  const config = configOf(path);
  // By id, the client looks only in its own folder.
  const byId = config && !id.startsWith("-") && !COPY_NAME.test(id) && path.endsWith(`/${id}.jsonl`);
  const argv = ["claude", "--resume", byId ? id : path];
  if (config === undefined) return { argv };
  if (!isSamePath(config, defaultConfig())) return { argv, env: { CLAUDE_CONFIG_DIR: config } };
  // Naming the default folder is not the same as naming none: the client then takes `.claude.json`, which has the
  // user's MCP servers, from inside it. That is right only for a user who always names it.
  const chosen = env("CLAUDE_CONFIG_DIR");
  const isUsual = !chosen || (isSamePath(chosen, config) && exists(join(config, ".claude.json")));
  return isUsual ? { argv } : { argv, env: { CLAUDE_CONFIG_DIR: null } };
}

function refusesInPlace(session: Pick<Session, "path" | "id">): string | undefined {
  if (session.id.startsWith("agent-")) return "it is a subagent's, which its parent session may still use";
  return signOfUse(session);
}

/** A running client leaves `sessions/PID.json`, and so does one that crashed. That folder also holds key files. */
function signOfUse({ path, id }: Pick<Session, "path" | "id">): string | undefined {
  const parent = /^(.+\/([^/]+))\/subagents\//.exec(path);
  if (parent) return signOfUse({ path: `${parent[1]}.jsonl`, id: parent[2] });
  const folder = join(configOf(path) ?? currentConfig(), "sessions");
  for (const { name, isFile } of folderEntries(folder)) {
    if (!isFile || !name.endsWith(".json")) continue;
    const { pid, sessionId } = parseObject(readIfThere(join(folder, name))) ?? {};
    if (sessionId === id && typeof pid === "number" && isRunning(pid)) {
      return `it is open in Claude Code (process ${pid})`;
    }
  }
}
