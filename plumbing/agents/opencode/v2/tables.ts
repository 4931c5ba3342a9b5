import type { DatabaseSync } from "node:sqlite";
import { type Json, parseObject } from "../../../jsonl/json.ts";
import { hasTable, statement } from "../../shared/sqlite.ts";
import { distinctEnds, jsonColumn, sharedHeader, type Tables, withColumns } from "../common/tables.ts";

const MESSAGES = "SELECT id, type, data FROM session_message WHERE session_id = ?1";
const PARTS = "SELECT message_id, data FROM session_part WHERE session_id = ? ORDER BY message_id, ordinal";

export const TABLES_2: Tables = {
  sessions: "session_v2",
  header: (row) => ({
    ...sharedHeader(row),
    permissions: jsonColumn(row.permission),
    location: { directory: row.directory },
  }),
  messages,
  ends,
  size: "SELECT total(octet_length(data)) FROM session_message WHERE session_id = ?1",
};

function lineOf({ id, type, data }: Json): string {
  return withColumns(data, { id, type });
}

function* messages(database: DatabaseSync, id: string): Iterable<string> {
  const rows = hasTable(database, "session_part") ? statement(database, PARTS).all(id) : [];
  const parts = Map.groupBy(rows, ({ message_id }) => message_id);
  for (const row of statement(database, `${MESSAGES} ORDER BY seq`).iterate(id)) {
    // A response's content is in rows of its own where it has any.
    const line = lineOf(row), content = parts.get(row.id)?.map(({ data }) => jsonColumn(data));
    yield content ? JSON.stringify({ ...parseObject(line), content }) : line;
  }
}

function ends(database: DatabaseSync, id: string): string[] {
  const end = (type: string, order: string): Json | undefined =>
    statement(database, `${MESSAGES} AND type = ?2 ORDER BY seq ${order} LIMIT 1`).get(id, type);
  const first = end("user", "ASC") ?? end("compaction", "DESC"), last = end("user", "DESC");
  return distinctEnds(first, last).map(lineOf);
}
