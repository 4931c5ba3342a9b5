import { type Json, parseObject } from "../../jsonl/json.ts";
import { readSqlite } from "../shared/sqlite.ts";
import type { DatabaseSync } from "node:sqlite";

export function readDatabase<Result>(path: string, read: (database: DatabaseSync) => Result): Result {
  return readSqlite(path, "Cursor", read);
}

/** Looks up the JSON objects of one of the key-value tables. A value may be text, a blob, null or broken. */
export function valueReader(database: DatabaseSync, table: string): (key: string) => Json | undefined {
  const select = database.prepare(`SELECT CAST(value AS TEXT) AS value FROM ${table} WHERE key = ?`);
  return (key) => parseObject(String(select.get(key)?.value));
}

/** The keys of `cursorDiskKV` that start with `prefix` and a colon, without those. It reads the index alone. */
export function keysUnder(database: DatabaseSync, prefix: string): string[] {
  return database.prepare("SELECT key FROM cursorDiskKV WHERE key > ? AND key < ? ORDER BY rowid")
    .all(`${prefix}:`, `${prefix};`).map(({ key }) => String(key).slice(prefix.length + 1));
}
