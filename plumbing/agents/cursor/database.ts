import type { DatabaseSync } from "node:sqlite";
import { type Json, parseObject } from "../../jsonl/json.ts";
import { readSqlite, statement } from "../shared/sqlite.ts";

export function readDatabase<Result>(path: string, read: (database: DatabaseSync) => Result): Result {
  return readSqlite(path, "Cursor", read);
}

/** The JSON object in one of the key-value tables. A value may be text, a blob, null or broken. */
export function valueAt(database: DatabaseSync, key: string, table = "cursorDiskKV"): Json | undefined {
  const row = statement(database, `SELECT CAST(value AS TEXT) AS value FROM ${table} WHERE key = ?`).get(key);
  return parseObject(String(row?.value));
}

/** The keys of `cursorDiskKV` that start with `prefix` and a colon, without those. It reads the index alone. */
export function keysUnder(database: DatabaseSync, prefix: string): string[] {
  return database.prepare("SELECT key FROM cursorDiskKV WHERE key > ? AND key < ? ORDER BY rowid")
    .all(`${prefix}:`, `${prefix};`).map(({ key }) => String(key).slice(prefix.length + 1));
}
