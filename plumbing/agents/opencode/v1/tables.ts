import type { DatabaseSync } from "node:sqlite";
import type { Json } from "../../../jsonl/json.ts";
import { statement } from "../../shared/sqlite.ts";
import { distinctEnds, jsonColumn, sharedHeader, type Tables, withColumns } from "../common/tables.ts";

const MESSAGES = "SELECT id, data FROM message WHERE session_id = ?";
const PARTS = "SELECT id, data FROM part WHERE message_id = ? ORDER BY id";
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
  messages,
  ends,
  size: `SELECT (SELECT total(octet_length(data)) FROM message WHERE session_id = ?1)
    + (SELECT total(octet_length(data)) FROM part WHERE session_id = ?1)`,
};

function lineOf(database: DatabaseSync, sessionID: string, message: Json): string {
  const messageID = String(message.id);
  const parts = statement(database, PARTS).all(messageID)
    .map(({ id, data }) => withColumns(data, { id, sessionID, messageID }));
  return `{"info":${withColumns(message.data, { id: messageID, sessionID })},"parts":[${parts.join()}]}`;
}

function* messages(database: DatabaseSync, id: string): Iterable<string> {
  for (const message of statement(database, `${MESSAGES} ORDER BY time_created, id`).iterate(id)) {
    yield lineOf(database, id, message);
  }
}

function ends(database: DatabaseSync, id: string): string[] {
  const end = (condition: string, order: string): Json | undefined =>
    statement(database, `${MESSAGES} AND ${condition} ORDER BY time_created ${order}, id ${order} LIMIT 1`).get(id);
  const first = end(TYPED, "ASC") ?? end(SUMMARY, "DESC"), last = end(TYPED, "DESC");
  return distinctEnds(first, last).map((row) => lineOf(database, id, row));
}
