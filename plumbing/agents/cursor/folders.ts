import type { Found, Store } from "../../model/store.ts";
import { absolute, basename, dirname, exists, filesUnder, folderEntries, join } from "../../storage/paths.ts";
import { configFolder, env, homeFolder } from "../../storage/user_folders.ts";
import { isDatabase } from "../shared/sqlite.ts";
import { chatIds } from "./chats.ts";
import { readDatabase } from "./database.ts";
import { SIDE_CAR, sideCarId } from "./side_car.ts";

function editorFolder(): string {
  const base = Deno.build.os === "darwin" ? join(homeFolder(), "Library/Application Support") : configFolder();
  return absolute(base, "Cursor/User/globalStorage");
}

/** Reports disagree on whether transcripts follow the configuration folder. */
function projectsFolders(): string[] {
  const xdg = env("XDG_CONFIG_HOME"), usual = join(homeFolder(), ".cursor");
  const config = env("CURSOR_CONFIG_DIR") ?? (xdg ? join(xdg, "cursor") : usual);
  return [...new Set([absolute(usual, "projects"), absolute(config, "projects")])];
}

export function folders(): string[] {
  return [editorFolder(), ...projectsFolders()];
}

/** The editor also exports a transcript of each chat, under the same id and without the results. The chat wins. */
export const locate: Store["locate"] = (_settings, subagents) => {
  const editor = editorFolder(), chats = chatsIn(join(editor, "state.vscdb")), ids = new Set(chats.map(({ id }) => id));
  const sideCars = folderEntries(editor).map(({ name }) => join(editor, name)).filter((p) => p.endsWith(SIDE_CAR));
  const files = sideCars.concat(projectsFolders().flatMap(transcriptsIn)).map((path) => ({
    path,
    ...identified(path),
  }));
  return chats.concat(files.filter(({ id, subagent }) => !ids.has(id) && (subagents || !subagent)));
};

function chatsIn(path: string): Found[] {
  try {
    return exists(path) ? readDatabase(path, chatIds).map((id) => ({ path, id })) : [];
  } catch {
    return [{ path }]; // a listing reports it as unreadable, and a search for an id passes it by
  }
}

function transcriptsIn(projects: string): string[] {
  return folderEntries(projects).flatMap(({ name }) => {
    const folder = `${projects}/${name}/agent-transcripts`;
    return filesUnder(folder).filter((file) => file.endsWith(".jsonl")).map((file) => `${folder}/${file}`);
  });
}

function identified(path: string): Pick<Found, "id" | "subagent"> {
  const id = (path.endsWith(SIDE_CAR) ? sideCarId(path) : undefined) ?? basename(path, ".jsonl");
  return { id, subagent: basename(dirname(path)) === "subagents" };
}

export const identify: Store["identify"] = (path) => isDatabase(path) ? {} : identified(path);

/** Cursor names a project by its path, with dashes. */
export const project: Store["project"] = (path, { cwd }) =>
  /([^/]+)\/agent-transcripts\//.exec(path)?.[1] ?? cwd?.replace(/[^A-Za-z0-9]+/g, "-").replace(/^-/, "") ??
    basename(dirname(path));
