import type { DatabaseSync } from "node:sqlite";
import { PareError } from "../../errors.ts";
import { type ByteSource, memorySource } from "../../jsonl/byte_source.ts";
import { asObject, asObjects, asString, isObject, type Json, parseObject } from "../../jsonl/json.ts";
import { dirname, folderEntries, join, realPath, statOf } from "../../storage/paths.ts";
import { hasTable, readSqlite, statement } from "../shared/sqlite.ts";
import { plainBubble, timestampOf, USER } from "./bubble.ts";
import type { Mark } from "./describe.ts";

/** The ids of a database's chats. A cut-down copy may have nothing but bubbles. */
export function chatIds(database: DatabaseSync): string[] {
  const ids = keysUnder(database, "composerData");
  return ids.length ? ids : [...new Set(keysUnder(database, "bubbleId").map((key) => key.split(":")[0]))];
}

/** When a chat last changed, in milliseconds, or 0 if that is unknown, and the bytes that it and its bubbles take. */
export function chatStamp(database: DatabaseSync, id: string): { modified: number; size: number } {
  const { time, size } = database.prepare(
    `SELECT
      (SELECT iif(json_valid(chat), coalesce(nullif(chat ->> 'lastUpdatedAt', 0), chat ->> 'createdAt'), NULL)
        FROM (SELECT CAST(value AS TEXT) AS chat FROM cursorDiskKV WHERE key = :chat)) AS time,
      (SELECT total(octet_length(value)) FROM cursorDiskKV
        WHERE key = :chat OR (key > :bubbles || ':' AND key < :bubbles || ';')) AS size`,
  ).get({ chat: `composerData:${id}`, bubbles: `bubbleId:${id}` })!;
  return { modified: Date.parse(timestampOf(time) ?? "") || 0, size: Number(size) };
}

/**
 * A chat as excise's lines: the one that `wanted` names in whole or in part, else the latest. With `ends`, only the
 * bubbles that a listing needs.
 */
export function openChat(path: string, wanted: string | undefined, ends: boolean): ByteSource {
  const lines = readDatabase(path, (database) => {
    const named = valueAt(database, `composerData:${wanted}`);
    const id = named ? wanted! : chosenChat(database, path, wanted);
    const chat = named ?? valueAt(database, `composerData:${id}`) ?? {}, all = headersOf(database, id, chat);
    const inline = asObject(chat.conversationMap);
    const bubbles = (ends ? endsOf(all) : all).map((header) => ({
      ...header,
      ...valueAt(database, `bubbleId:${id}:${header.bubbleId}`) ?? asObject(inline[String(header.bubbleId)]),
    }));
    const models = [...bubbles.map(({ modelInfo }) => modelInfo), chat.modelConfig];
    const pare: Mark = {
      title: asString(chat.name) || undefined,
      cwd: chatFolder(database, path, id, chat),
      model: models.map((model) => asString(asObject(model).modelName)).findLast(Boolean),
      subagent: isSubagent(chat) || undefined,
    };
    return timed(bubbles.map(plainBubble), chat)
      .map((bubble, at) => `${JSON.stringify({ composerId: id, bubble, pare: at ? undefined : pare })}\n`);
  });
  if (!lines.length && !ends) throw new PareError("empty-session", `the chat ${wanted} in ${path} is empty`);
  return memorySource(new TextEncoder().encode(lines.join("")));
}

function isSubagent({ subagentInfo, isBestOfNSubcomposer }: Json): boolean {
  return isObject(subagentInfo) || isBestOfNSubcomposer === true;
}

/** Keys are random and times unreliable, so only the chat's own list gives the order. Older chats hold whole bubbles. */
function headersOf(database: DatabaseSync, id: string, chat: Json): Json[] {
  const { fullConversationHeadersOnly: listed, conversation, conversationMap } = chat;
  const headers = [listed, conversation, Object.values(asObject(conversationMap))].map(asObjects).find((l) => l.length);
  if (headers || Array.isArray(listed)) return headers ?? [];
  const time = ({ timestamp, createdAt }: Json): number => Date.parse(timestampOf(timestamp ?? createdAt) ?? "") || 0;
  return keysUnder(database, `bubbleId:${id}`).map((bubbleId) => ({
    bubbleId,
    ...valueAt(database, `bubbleId:${id}:${bubbleId}`),
  }))
    .sort((a, b) => time(a) - time(b));
}

function endsOf(headers: readonly Json[]): Json[] {
  const prompts = headers.filter(({ type }) => type === USER);
  const ends = new Set([headers[0], prompts[0], prompts.at(-1), headers.at(-1)]);
  return headers.filter((header) => ends.has(header));
}

/** excise sorts bubbles by time, so each gets one, and none is earlier than the one before it. */
function timed(bubbles: Json[], { createdAt, lastUpdatedAt }: Json): Json[] {
  let latest: string | undefined;
  for (const bubble of bubbles) {
    const ending = bubble === bubbles.at(-1) ? lastUpdatedAt : undefined, assumed = latest ? ending : createdAt;
    const time = timestampOf(bubble.timestamp) ?? timestampOf(assumed);
    if (time && (!latest || time > latest)) latest = time;
    bubble.timestamp = latest;
  }
  return bubbles;
}

function latestChat(database: DatabaseSync, path: string): string {
  const stamped = chatIds(database).reverse().map((id) => ({ id, ...chatStamp(database, id) }));
  const latest = stamped.sort((a, b) => b.modified - a.modified).find(({ id }) => {
    const chat = valueAt(database, `composerData:${id}`) ?? {};
    return !isSubagent(chat) && headersOf(database, id, chat).length > 0;
  });
  if (latest) return latest.id;
  throw new PareError("empty-session", `${path} holds no chat`, "Cursor keeps them in globalStorage/state.vscdb.");
}

function chosenChat(database: DatabaseSync, path: string, wanted: string | undefined): string {
  if (wanted === undefined) return latestChat(database, path);
  const ids = chatIds(database).filter((id) => id.toLowerCase().includes(wanted.toLowerCase()));
  if (ids.includes(wanted)) return wanted;
  if (ids.length === 1) return ids[0];
  if (!ids.length) throw new PareError("session-not-found", `${path} holds no chat "${wanted}"`);
  const cause = `"${wanted}" is ambiguous: it matches ${ids.length} chats in ${path}`;
  throw new PareError("ambiguous-session", cause, ids.slice(0, 20).map((id) => `  ${id}`).join("\n"));
}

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
function chatFolder(database: DatabaseSync, path: string, id: string, chat: Json): string | undefined {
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
  const listed = hasTable(database, "ItemTable") && valueAt(database, "composer.composerHeaders", "ItemTable");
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
        valueAt(database, "composer.composerData", "ItemTable");
      const { allComposers } = readDatabase(join(storage, name, "state.vscdb"), read) ?? {};
      return asObjects(allComposers).map(({ composerId }): [unknown, string] => [composerId, cwd]);
    } catch {
      return []; // a window with no single folder, or without chats
    }
  });
}

export function readDatabase<Result>(path: string, read: (database: DatabaseSync) => Result): Result {
  return readSqlite(path, "Cursor", read);
}

/** The JSON object in one of the key-value tables. A value may be text, a blob, null or broken. */
function valueAt(database: DatabaseSync, key: string, table = "cursorDiskKV"): Json | undefined {
  const row = statement(database, `SELECT CAST(value AS TEXT) AS value FROM ${table} WHERE key = ?`).get(key);
  return parseObject(String(row?.value));
}

/** The keys of `cursorDiskKV` that start with `prefix` and a colon, without those. It reads the index alone. */
function keysUnder(database: DatabaseSync, prefix: string): string[] {
  return database.prepare("SELECT key FROM cursorDiskKV WHERE key > ? AND key < ? ORDER BY rowid")
    .all(`${prefix}:`, `${prefix};`).map(({ key }) => String(key).slice(prefix.length + 1));
}
