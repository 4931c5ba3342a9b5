import type { DatabaseSync } from "node:sqlite";
import { type Json, parseObject } from "../../jsonl/json.ts";
import { hasTable, statement } from "../shared/sqlite.ts";

/** How one version keeps sessions in the database. */
export interface Tables {
  /** The table of sessions. */
  readonly sessions: string;
  /** A row of it, as the `info` of an export. */
  header(row: Json): Json;
  /** The session's messages, as in an export. */
  messages(database: DatabaseSync, id: string): Iterable<string>;
  /** Of those, the first and the last prompt, or else a summary. */
  ends(database: DatabaseSync, id: string): string[];
  /** SQL for the bytes of the session `?1`. */
  readonly size: string;
}

const MESSAGES_1 = "SELECT id, data FROM message WHERE session_id = ?";
const PARTS_1 = "SELECT id, data FROM part WHERE message_id = ? ORDER BY id";
// Quotes inside strings are escaped, so these match fields alone.
const TYPED = `instr(data, '"role":"user"') AND EXISTS (SELECT 1 FROM part WHERE message_id = message.id
  AND instr(part.data, '"type":"text"') AND NOT instr(part.data, '"synthetic":true'))`;
const SUMMARY = `instr(data, '"summary":true')`;

export const TABLES_1: Tables = {
  sessions: "session",
  header: (row) => ({
    ...sharedHeader(row),
    slug: row.slug,
    version: row.version,
    permission: jsonColumn(row.permission),
    directory: row.directory,
  }),
  messages: messages1,
  ends: ends1,
  size: `SELECT (SELECT total(octet_length(data)) FROM message WHERE session_id = ?1)
    + (SELECT total(octet_length(data)) FROM part WHERE session_id = ?1)`,
};

function lineOf1(database: DatabaseSync, sessionID: string, message: Json): string {
  const messageID = String(message.id);
  const parts = statement(database, PARTS_1).all(messageID)
    .map(({ id, data }) => withColumns(data, { id, sessionID, messageID }));
  return `{"info":${withColumns(message.data, { id: messageID, sessionID })},"parts":[${parts.join()}]}`;
}

function* messages1(database: DatabaseSync, id: string): Iterable<string> {
  for (const message of statement(database, `${MESSAGES_1} ORDER BY time_created, id`).iterate(id)) {
    yield lineOf1(database, id, message);
  }
}

function ends1(database: DatabaseSync, id: string): string[] {
  const end = (condition: string, order: string): Json | undefined =>
    statement(database, `${MESSAGES_1} AND ${condition} ORDER BY time_created ${order}, id ${order} LIMIT 1`).get(id);
  const first = end(TYPED, "ASC") ?? end(SUMMARY, "DESC"), last = end(TYPED, "DESC");
  return distinctEnds(first, last).map((row) => lineOf1(database, id, row));
}

const MESSAGES_2 = "SELECT id, type, data FROM session_message WHERE session_id = ?1";
const PARTS_2 = "SELECT message_id, data FROM session_part WHERE session_id = ? ORDER BY message_id, ordinal";

export const TABLES_2: Tables = {
  sessions: "session_v2",
  header: (row) => ({
    ...sharedHeader(row),
    permissions: jsonColumn(row.permission),
    location: { directory: row.directory },
  }),
  messages: messages2,
  ends: ends2,
  size: "SELECT total(octet_length(data)) FROM session_message WHERE session_id = ?1",
};

function lineOf2({ id, type, data }: Json): string {
  return withColumns(data, { id, type });
}

function* messages2(database: DatabaseSync, id: string): Iterable<string> {
  const rows = hasTable(database, "session_part") ? statement(database, PARTS_2).all(id) : [];
  const parts = Map.groupBy(rows, ({ message_id }) => message_id);
  for (const row of statement(database, `${MESSAGES_2} ORDER BY seq`).iterate(id)) {
    // A response's content is in rows of its own where it has any.
    const line = lineOf2(row), content = parts.get(row.id)?.map(({ data }) => jsonColumn(data));
    yield content ? JSON.stringify({ ...parseObject(line), content }) : line;
  }
}

function ends2(database: DatabaseSync, id: string): string[] {
  const end = (type: string, order: string): Json | undefined =>
    statement(database, `${MESSAGES_2} AND type = ?2 ORDER BY seq ${order} LIMIT 1`).get(id, type);
  const first = end("user", "ASC") ?? end("compaction", "DESC"), last = end("user", "DESC");
  return distinctEnds(first, last).map(lineOf2);
}

/** The JSON of a row's `data`, on one line and with the fields that have their own columns. It is not parsed. */
function withColumns(data: unknown, columns: Json): string {
  const rest = String(data).trimStart().slice(1).replaceAll("\n", " ");
  return `${JSON.stringify(columns).slice(0, -1)}${/^\s*\}/.test(rest) ? "" : ","}${rest}`;
}

/** The fields of `info` that both versions have. Older databases lack some of the columns. */
function sharedHeader(row: Json): Json {
  const { tokens_input: input = 0, tokens_output: output = 0, tokens_reasoning: reasoning = 0 } = row;
  const { tokens_cache_read: read = 0, tokens_cache_write: write = 0 } = row;
  return {
    id: row.id,
    parentID: row.parent_id ?? undefined,
    projectID: row.project_id,
    title: row.title ?? undefined,
    agent: row.agent ?? undefined,
    model: jsonColumn(row.model),
    cost: row.cost,
    tokens: { input, output, reasoning, cache: { read, write } },
    time: { created: row.time_created, updated: row.time_updated },
    metadata: jsonColumn(row.metadata),
    revert: jsonColumn(row.revert),
  };
}

/** The value in a column of JSON, or undefined if it is null or broken. */
function jsonColumn(text: unknown): unknown {
  return typeof text === "string" ? parseObject(`{"value":${text}}`)?.value : undefined;
}

/** The rows of a session's first and last prompt, each once. */
function distinctEnds(first: Json | undefined, last: Json | undefined): Json[] {
  return [first, last?.id === first?.id ? undefined : last].filter((row) => row !== undefined);
}
