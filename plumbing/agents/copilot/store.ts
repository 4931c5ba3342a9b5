import { parseObject } from "../../jsonl/json.ts";
import { type Fork, isChanged, type Plan } from "../../model/plan.ts";
import type { About, Session, SessionFile } from "../../model/session.ts";
import type { LeftText, LocatedFile, Manifest, SideFile, Store, Traces, UnreadSessions } from "../../model/store.ts";
import { ancestorsOf, basename, dirname, exists, filesUnder, folderEntries, join } from "../../storage/paths.ts";
import { hasRowsOf } from "../shared/database_rows.ts";
import { UUIDS } from "../shared/ids.ts";
import { outputFiles, projectByFolder, readIfThere } from "../shared/store.ts";
import type { Facts } from "./describe.ts";
import { currentHome, folders, IN_HOME, ownFolder, pathIn } from "./folders.ts";
import type { CopilotSession, Links } from "./link.ts";

/** The plan, the database that holds the task list, and the agent's own notes. */
const WORK_FILE = /^(?:plan\.md$|session\.db(?:-wal)?$|files\/|research\/)/;

export const store: Store<Facts, Links> = {
  folders,
  locate,
  unread,
  identify,
  project: projectByFolder,
  traces,
  leftInDatabases,
  ids: UUIDS,
  forkPath,
  newPath: ({ id }) => pathIn(currentHome(), id),
  manifest,
  sideFiles,
  stepFiles: outputFiles,
  ownFiles: ({ path }) => [ownFolder(path) ?? path],
};

/** The client makes a session's folder before anything is asked, and its events only then. */
function locate(): LocatedFile[] {
  const home = currentHome();
  return folderEntries(`${home}/session-state`).flatMap(({ name: id }) => {
    const path = pathIn(home, id);
    return exists(path) ? { path, id, ...nameIn(dirname(path)) } : [];
  });
}

function unread(): UnreadSessions[] {
  return ["session-state", "history-session-state"].map((name) => {
    const folder = join(currentHome(), name), reason = "They are in the form of an early Copilot CLI.";
    const ids = folderEntries(folder).flatMap(({ name }) => /([\da-f-]{36}).*\.jsonl?$/.exec(name)?.[1] ?? []);
    return { ids, folder, reason };
  });
}

function identify(path: string): Pick<SessionFile, "id" | "title" | "autoTitle"> {
  return basename(path) === "events.jsonl" ? { id: IN_HOME.exec(path)?.[2], ...nameIn(dirname(path)) } : {};
}

function forkPath({ path }: Pick<Session, "path">, { id }: Fork): string {
  return pathIn(IN_HOME.exec(path)?.[1] ?? currentHome(), id);
}

/** Checkpoints are copies of the summaries, so they stay behind once one of those changes. */
function sideFiles(session: CopilotSession, plan: Plan, fork: Fork): SideFile[] {
  const from = ownFolder(session.path), to = dirname(forkPath(session, fork));
  if (from === undefined) return [];
  const keepsSummaries = !session.messages.some((event) =>
    event.blocks[0]?.use === "summary" && isChanged(plan, event, 0)
  );
  return filesUnder(from).filter((file) => WORK_FILE.test(file) || (keepsSummaries && file.startsWith("checkpoints/")))
    .map((file) => ({ from: join(from, file), to: join(to, file) }));
}

// `workspace.yaml` lies beside a session's events. The client's list takes the name and the project from it.

const WORKSPACE = "workspace.yaml";
/** A value on its key's line, and any indented lines after it. */
const NAME = /^name: *(.*(?:\r?\n(?: .*|(?=\r?\n)))*)/m;

/** The name of the session in this folder. A listing reads thousands, which is too many for a YAML parser. */
function nameIn(folder: string): Pick<SessionFile, "title" | "autoTitle"> {
  const text = readIfThere(join(folder, WORKSPACE));
  // The client resumes a session without it.
  if (!text) return {};
  const name = unquoted(NAME.exec(text)?.[1].trim() ?? "") || undefined;
  return /^user_named: *true/m.test(text) ? { title: name } : { autoTitle: name };
}

function unquoted(value: string): string {
  if (/^[|>]/.test(value)) return value.replace(/^.*|^ +/m, "").replace(/^ +/gm, "").trim();
  const folded = value.replace(/\s*\n\s*/g, " ");
  if (folded.startsWith("'")) return folded.slice(1, -1).replaceAll("''", "'");
  if (folded.startsWith('"')) return String(parseObject(`{"name":${folded}}`)?.name ?? folded.slice(1, -1));
  return folded === "null" ? "" : folded;
}

/** A string of JSON is also one of YAML. */
function manifest(path: string, { id, title, time }: Fork, about: About): Manifest {
  const cwd = about.lastCwd ?? about.cwd, { branch } = about;
  const fields = {
    id,
    cwd,
    git_root: cwd && ancestorsOf(cwd).find((folder) => exists(join(folder, ".git"))),
    branch,
    name: title,
    user_named: true,
    created_at: time,
    updated_at: time,
  };
  const lines = Object.entries(fields).flatMap(([key, value]) => value ? `${key}: ${yamlValue(value)}\n` : []);
  return { path: join(dirname(path), WORKSPACE), text: lines.join("") };
}

/** YAML takes none of these characters as they are. */
function yamlValue(value: string | boolean): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escaped);
}

const MASKABLE = ["session-state", "logs", "command-history-state.json"];
/** All of an output that was too long to send. */
const temporary = { markers: ["pilot-t"], name: /\/[\w-]*copilot-tool-output-[\w-]+\.txt/ };

function traces(): Traces {
  const home = currentHome();
  return { maskable: MASKABLE.map((name) => join(home, name)), readOnly: [home], temporary };
}

/** The client copies each turn into an index for its search. */
function leftInDatabases({ path, id }: SessionFile): LeftText[] {
  const index = join(IN_HOME.exec(path)?.[1] ?? currentHome(), "session-store.db");
  if (id === undefined || !hasRowsOf(index, id)) return [];
  const hint = "It is only a search index: close Copilot CLI, and delete it with its -wal and -shm files.";
  return [{ path: index, hint }];
}
