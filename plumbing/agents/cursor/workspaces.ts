import type { DatabaseSync } from "node:sqlite";
import { asObject, asObjects, asString, type Json, parseObject } from "../../jsonl/json.ts";
import { dirname, folderEntries, join, realPath, statOf } from "../../storage/paths.ts";
import { hasTable } from "../shared/sqlite.ts";
import { readDatabase, valueReader } from "./database.ts";

/** The folders of the chats that do not name their own, as they were when the database had this stamp. */
interface Lists {
  readonly stamp: string;
  readonly folders: ReadonlyMap<unknown, string | undefined>;
}

/**
 * By database. Reading the lists opens a database for each workspace, and a listing asks for every chat. They cannot go
 * stale: a chat never changes its folder, and for one that they lack they are read again if the database has changed.
 */
const knownLists = new Map<string, Lists>();

/** The folder in which a chat was held. Each version of Cursor has kept that in another place. */
export function chatFolder(database: DatabaseSync, path: string, id: string, chat: Json): string | undefined {
  const known = knownLists.get(path), folder = namedFolder(chat) || known?.folders.get(id);
  if (folder) return folder;
  const stamp = stampOf(path);
  if (stamp === known?.stamp) return undefined;
  const folders = new Map([...workspaceLists(path), ...globalLists(database)]);
  knownLists.set(path, { stamp, folders });
  return folders.get(id);
}

/** While Cursor runs, its changes go to the write-ahead log. */
function stampOf(path: string): string {
  const real = realPath(path);
  return [real, `${real}-wal`].map(statOf).map((info) => `${info?.size} ${Number(info?.mtime)}`).join();
}

function namedFolder({ workspaceIdentifier }: Json): string | undefined {
  return asString(asObject(asObject(workspaceIdentifier).uri).fsPath);
}

function globalLists(database: DatabaseSync): [unknown, string | undefined][] {
  const listed = hasTable(database, "ItemTable") && valueReader(database, "ItemTable")("composer.composerHeaders");
  const rows = hasTable(database, "composerHeaders")
    ? database.prepare("SELECT composerId, CAST(value AS TEXT) AS value FROM composerHeaders").all()
    : [];
  const headers = rows.map(({ composerId, value }): Json => ({ ...parseObject(String(value)), composerId }));
  return asObjects(asObject(listed).allComposers).concat(headers).filter(namedFolder)
    .map((header) => [header.composerId, namedFolder(header)]);
}

function workspaceLists(path: string): [unknown, string][] {
  const storage = join(dirname(dirname(path)), "workspaceStorage");
  return folderEntries(storage).flatMap(({ name }) => {
    try {
      const { folder } = parseObject(Deno.readTextFileSync(join(storage, name, "workspace.json"))) ?? {};
      const cwd = decodeURIComponent(new URL(String(folder)).pathname).replace(/^\/(?=\w:)/, "");
      const read = (database: DatabaseSync): Json | undefined =>
        valueReader(database, "ItemTable")("composer.composerData");
      const { allComposers } = readDatabase(join(storage, name, "state.vscdb"), read) ?? {};
      return asObjects(allComposers).map(({ composerId }): [unknown, string] => [composerId, cwd]);
    } catch {
      return []; // a window with no single folder, or without chats
    }
  });
}
