import type { DatabaseSync } from "node:sqlite";
import { PareError } from "../../errors.ts";
import { type ByteSource, memorySource } from "../../jsonl/byte_source.ts";
import { asObject, asObjects, asString, isObject, type Json } from "../../jsonl/json.ts";
import { plainBubble, timeOf, USER } from "./bubble.ts";
import { keysUnder, readDatabase, valueReader } from "./database.ts";
import type { Mark } from "./describe.ts";
import { chatFolder } from "./workspaces.ts";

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
  return { modified: Date.parse(timeOf(time) ?? "") || 0, size: Number(size) };
}

/**
 * A chat as excise's lines: the one that `wanted` names in whole or in part, else the latest. With `ends`, only the
 * bubbles that a listing needs.
 */
export function openChat(path: string, wanted: string | undefined, ends: boolean): ByteSource {
  const lines = readDatabase(path, (database) => {
    const value = valueReader(database, "cursorDiskKV"), named = value(`composerData:${wanted}`);
    const id = named ? wanted! : chosenChat(database, path, wanted);
    const chat = named ?? value(`composerData:${id}`) ?? {}, all = headersOf(database, id, chat);
    const inline = asObject(chat.conversationMap);
    const bubbles = (ends ? endsOf(all) : all).map((header) => ({
      ...header,
      ...value(`bubbleId:${id}:${header.bubbleId}`) ?? asObject(inline[String(header.bubbleId)]),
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
  const value = valueReader(database, "cursorDiskKV");
  const time = ({ timestamp, createdAt }: Json): number => Date.parse(timeOf(timestamp ?? createdAt) ?? "") || 0;
  return keysUnder(database, `bubbleId:${id}`).map((bubbleId) => ({ bubbleId, ...value(`bubbleId:${id}:${bubbleId}`) }))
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
    const time = timeOf(bubble.timestamp) ?? timeOf(assumed);
    if (time && (!latest || time > latest)) latest = time;
    bubble.timestamp = latest;
  }
  return bubbles;
}

function latestChat(database: DatabaseSync, path: string): string {
  const value = valueReader(database, "cursorDiskKV");
  const stamped = chatIds(database).reverse().map((id) => ({ id, ...chatStamp(database, id) }));
  const latest = stamped.sort((a, b) => b.modified - a.modified).find(({ id }) => {
    const chat = value(`composerData:${id}`) ?? {};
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
