import type { FolderSettings, Traces } from "../../model/store.ts";
import { dirname, join } from "../../storage/paths.ts";
import { env, homeFolder } from "../../storage/user_folders.ts";
import { homeTraces } from "../shared/store.ts";
import { folders } from "./folders.ts";

const MASKABLE = [
  "projects",
  "history.jsonl",
  "paste-cache",
  "image-cache",
  "uploads",
  "file-history",
  "tasks",
  "todos",
  "teams",
  "plans",
  "debug",
  "shell-snapshots",
  "session-env",
  "telemetry",
  "usage-data",
];
/** Programs, and the key files of running clients. */
const SKIPPED = ["plugins", "local", "downloads", "sessions"];

/** What a command in the background printed. */
const temporary = { markers: ["/tasks/", "\\\\tasks\\\\"], name: /\/tasks\/[\w-]+\.output/ };

export function traces(settings: FolderSettings): Traces {
  if (settings.projectsDir !== undefined) return { maskable: folders(settings), readOnly: [], temporary };
  const configs = folders(settings).map(dirname), all = configs.map((config) => homeTraces(config, MASKABLE, SKIPPED));
  // Beside `~/.claude`, these hold the settings, and in older versions the prompt history too.
  const beside = configs.flatMap((config) => [`${config}.json`, `${config}.json.backup`]);
  return {
    maskable: [...all.flatMap(({ maskable }) => maskable), join(cacheFolder(), "claude-cli-nodejs")],
    readOnly: [...all.flatMap(({ readOnly }) => readOnly), ...beside],
    temporary,
  };
}

/** The client logs its errors there, and what MCP servers say. */
function cacheFolder(): string {
  if (Deno.build.os === "darwin") return join(homeFolder(), "Library/Caches");
  if (Deno.build.os === "windows") return env("LOCALAPPDATA") ?? join(homeFolder(), "AppData/Local");
  return env("XDG_CACHE_HOME") ?? join(homeFolder(), ".cache");
}
