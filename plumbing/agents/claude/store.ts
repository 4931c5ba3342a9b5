import type { NewSession } from "../../model/plan.ts";
import type { SessionFile } from "../../model/session.ts";
import type { FolderSettings, LocatedFile, StepFile, Store, Traces } from "../../model/store.ts";
import { basename, dirname, filesUnder, folderEntries, isSamePath, join, realPath } from "../../storage/paths.ts";
import { env, homeFolder } from "../../storage/user_folders.ts";
import { UUIDS } from "../shared/ids.ts";
import { homeTraces } from "../shared/store.ts";
import type { Facts } from "./describe.ts";
import { configOf, COPY_NAME, folders, project, projectName, workFolder } from "./folders.ts";
import type { ClaudeSession, Links } from "./link.ts";
import { sideFiles } from "./side_files.ts";

/** The folders under the Claude Code folder that have a folder for each session. */
const BY_SESSION = ["file-history", "tasks", "session-env", "image-cache", "uploads"];

export const store: Store<Facts, Links> = {
  folders,
  traces,
  locate,
  identify: (path) => ({ id: basename(path).replace(/\.jsonl$/, "") }),
  project,
  workFolder,
  ids: UUIDS,
  newPath,
  // The folder's name cannot be computed from the session, so a fork lies beside its source.
  forkPath: ({ path }, { id }) => join(dirname(path), `${id}.jsonl`),
  sideFiles,
  ownFiles,
  stepFiles,
};

/** The client does not offer copies, so they count only where subagents' sessions do. */
function locate(settings: FolderSettings, subagents: boolean): LocatedFile[] {
  const found: LocatedFile[] = [];
  const add = (folder: string, name: string): void => {
    const subagent = name.startsWith("agent-");
    if (name.endsWith(".jsonl") && (subagents || !(subagent || COPY_NAME.test(name)))) {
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

/** Of several folders in the settings, the one that the client would use by itself comes first. */
function newPath({ id, cwd }: NewSession, settings: FolderSettings): string {
  const chosen = folders(settings), [usual] = folders({});
  const project = env("CLAUDE_CODE_PROJECT_DIR_NAME") ?? projectName(cwd);
  return `${chosen.includes(usual) ? usual : chosen[0]}/${project}/${id}.jsonl`;
}

function ownFiles({ path }: SessionFile): string[] {
  const id = basename(path, ".jsonl"), config = configOf(path), beside = join(dirname(path), id);
  if (id.startsWith("agent-")) return [path, `${beside}.meta.json`];
  if (!path.endsWith(".jsonl") || /^\.*$/.test(id)) return [path];
  // Beside a loose file, a folder of the same name may be anything.
  if (!config) return [path, join(beside, "subagents"), join(beside, "tool-results")];
  return [path, beside, ...BY_SESSION.map((folder) => join(config, folder, id)), join(config, "debug", `${id}.txt`)];
}

/** Subagents start subagents and have oversized outputs of their own, so the two folders count whole. */
function stepFiles({ path, messages }: ClaudeSession): StepFile[] {
  const folder = join(dirname(path), basename(path, ".jsonl")), files: StepFile[] = [];
  for (const { index, facts: { outputFile, agentId } } of messages) {
    if (outputFile) files.push({ kind: "output", path: outputFile, index });
    if (agentId && /^[\w-]+$/.test(agentId)) {
      files.push({ kind: "subagent", path: `${folder}/subagents/agent-${agentId}.jsonl`, index });
    }
  }
  for (const file of filesUnder(`${folder}/tool-results`)) {
    files.push({ kind: "output", path: `${folder}/tool-results/${file}` });
  }
  for (const file of filesUnder(`${folder}/subagents`)) {
    if (!file.startsWith("model-calls/")) files.push({ kind: "subagent", path: `${folder}/subagents/${file}` });
  }
  return files;
}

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

function traces(settings: FolderSettings): Traces {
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
