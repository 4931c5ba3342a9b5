import { fileSource } from "../../jsonl/byte_source.ts";
import { asObject, asString, type Json } from "../../jsonl/json.ts";
import { parseRecord } from "../../jsonl/parse_record.ts";
import { scanLines } from "../../jsonl/scan_lines.ts";
import type { About, Session } from "../../model/session.ts";
import type { FolderSettings, LocatedFile, Store, Traces, UnreadSessions } from "../../model/store.ts";
import { absolute, basename, dirname, exists, filesUnder, folderEntries, join } from "../../storage/paths.ts";
import { configFolder, env, homeFolder } from "../../storage/user_folders.ts";
import { UUIDS } from "../shared/ids.ts";
import { isDatabase, startsDatabase } from "../shared/sqlite.ts";
import { chatIds, chatStamp, openChat, readDatabase } from "./chats.ts";
import type { Facts } from "./describe.ts";

export const store: Store<Facts> = {
  folders,
  traces,
  locate,
  unread,
  identify: (path) => isDatabase(path) ? {} : identifyFile(path),
  project,
  recognisesBytes: startsDatabase,
  open: ({ path, id }, ends) => isDatabase(path) ? openChat(path, id, ends) : undefined,
  database: {
    holds: isDatabase,
    stamp: ({ path, id }) => readDatabase(path, (database) => chatStamp(database, id)),
    removalHint: () => "Delete the chat in Cursor.",
  },
  ids: UUIDS,
  forkPath,
  sideCar: true,
};

/** The editor also exports a transcript of each chat, under the same id and without the results. The chat wins. */
function locate(_settings: FolderSettings, subagents: boolean): LocatedFile[] {
  const editor = editorFolder(), chats = chatsIn(join(editor, "state.vscdb")), ids = new Set(chats.map(({ id }) => id));
  const sideCars = folderEntries(editor).map(({ name }) => join(editor, name)).filter((path) =>
    path.endsWith(SIDE_CAR)
  );
  const files = sideCars.concat(projectsFolders().flatMap((projects) => transcriptsIn(projects, ".jsonl")))
    .map((path) => ({ path, ...identifyFile(path) }));
  return chats.concat(files.filter(({ id, subagent }) => !ids.has(id) && (subagents || !subagent)));
}

function unread(): UnreadSessions[] {
  return projectsFolders().flatMap((projects) => {
    const folder = join(dirname(projects), "chats");
    const chats = filesUnder(folder).filter((file) => file.endsWith("/store.db")).map((file) =>
      basename(dirname(file))
    );
    const texts = transcriptsIn(projects, ".txt").map((path) => basename(path, ".txt"));
    return [
      { ids: chats, folder, reason: "pare reads a chat of `cursor-agent` only where that has exported a transcript." },
      { ids: texts, folder: projects, reason: "They are transcripts in plain text, from an early Cursor." },
    ];
  });
}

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

function folders(): string[] {
  return [editorFolder(), ...projectsFolders()];
}

function chatsIn(path: string): LocatedFile[] {
  try {
    return exists(path) ? readDatabase(path, chatIds).map((id) => ({ path, id })) : [];
  } catch {
    return [{ path }]; // a listing reports it as unreadable, and a search for an id passes it by
  }
}

function transcriptsIn(projects: string, ending: string): string[] {
  return folderEntries(projects).flatMap(({ name }) => {
    const folder = `${projects}/${name}/agent-transcripts`;
    return filesUnder(folder).filter((file) => file.endsWith(ending)).map((file) => `${folder}/${file}`);
  });
}

function identifyFile(path: string): Pick<LocatedFile, "id" | "subagent"> {
  const id = (path.endsWith(SIDE_CAR) ? sideCarId(path) : undefined) ?? basename(path, ".jsonl");
  return { id, subagent: basename(dirname(path)) === "subagents" };
}

/** Cursor names a project by its path, with dashes. */
function project(path: string, { cwd }: About): string {
  const named = /([^/]+)\/agent-transcripts\//.exec(path)?.[1];
  return named ?? cwd?.replace(/[^A-Za-z0-9]+/g, "-").replace(/^-/, "") ?? basename(dirname(path));
}

/** Transcripts, tool output and pare's side-cars are files. The chats themselves are in databases. */
function traces(): Traces {
  const [editor, ...projects] = folders(), names = folderEntries(editor).map(({ name }) => name);
  const inEditor = (test: (name: string) => boolean): string[] => names.filter(test).map((name) => join(editor, name));
  return {
    maskable: [...projects, ...inEditor((name) => name.endsWith(SIDE_CAR))],
    readOnly: [
      ...inEditor((name) => name.startsWith("state.vscdb")),
      join(dirname(editor), "workspaceStorage"),
      ...projects.flatMap((folder) => ["chats", "prompt_history.json"].map((name) => join(dirname(folder), name))),
    ],
  };
}

const SIDE_CAR = ".excised.jsonl";

function firstRecord(path: string): Json {
  let record: Json | undefined;
  try {
    scanLines(fileSource(path), (bytes) => {
      record = parseRecord(bytes);
      return record !== undefined;
    }, { chunkBytes: 1 << 14 });
  } catch { /* whoever reads the file reports that */ }
  return record ?? {};
}

/** The id that pare gave a side-car. */
function sideCarId(path: string): string | undefined {
  return asString(asObject(firstRecord(path).pare).id);
}

/**
 * `NAME.excised.jsonl`, and `NAME.2.excised.jsonl` for an edit of that. Where it holds another chat of the same
 * database, the chat's id follows the name.
 */
function forkPath({ path, id }: Pick<Session, "path" | "id">): string {
  const [, name, number = "1"] = /^(.*?)(?:\.(\d{1,4}))?\.excised\.jsonl$/s.exec(path) ?? [];
  if (name !== undefined) return `${name}.${Number(number) + 1}${SIDE_CAR}`;
  if (!isDatabase(path)) return path.replace(/\.jsonl$/, "") + SIDE_CAR;
  const plain = path + SIDE_CAR, own = `${path}.${id.replace(/[^\w-]/g, "_")}${SIDE_CAR}`;
  return exists(own) || (firstRecord(plain).composerId ?? id) !== id ? own : plain;
}
