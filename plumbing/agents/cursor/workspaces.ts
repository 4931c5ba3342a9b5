import type { DatabaseSync } from "node:sqlite";
import { asObject, asObjects, asString, type Json, parseObject } from "../../jsonl/json.ts";
import { dirname, folderEntries, join } from "../../storage/paths.ts";
import { hasTable } from "../shared/sqlite.ts";
import { readDatabase, valueReader } from "./database.ts";

/** By database: the folder of each chat that does not name its own. */
const known = new Map<string, Map<unknown, string | undefined>>();

/** The folder in which a chat was held. Each version of Cursor has kept that in another place. */
export function folderOf(database: DatabaseSync, path: string, id: string, chat: Json): string | undefined {
  const own = namedFolder(chat);
  if (own) return own;
  if (!known.has(path)) known.set(path, new Map([...workspaceLists(path), ...globalLists(database)]));
  return known.get(path)!.get(id);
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
