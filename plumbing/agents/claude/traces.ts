import type { FolderSettings, Traces } from "../../model/store.ts";
import { dirname } from "../../storage/paths.ts";
import { homeTraces } from "../shared/home_traces.ts";
import { folders } from "./folders.ts";

const MASKABLE = [
  "projects",
  "history.jsonl",
  "paste-cache",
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

export function traces(settings: FolderSettings): Traces {
  if (settings.projectsDir !== undefined) return { maskable: folders(settings), readOnly: [] };
  const configs = folders(settings).map(dirname), all = configs.map((config) => homeTraces(config, MASKABLE, SKIPPED));
  // Beside `~/.claude`, these hold the settings, and in older versions the prompt history too.
  const beside = configs.flatMap((config) => [`${config}.json`, `${config}.json.backup`]);
  return {
    maskable: all.flatMap(({ maskable }) => maskable),
    readOnly: [...all.flatMap(({ readOnly }) => readOnly), ...beside],
  };
}
