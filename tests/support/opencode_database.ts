/**
 * OpenCode's database for tests, with the tables and indexes that pare reads.
 *
 * ```ts ignore
 * const { path, id } = installRows(home, opencode, workingStory(3));
 * await pare(["trim", id], { home, env: withStandIn(home, 2) });
 * ```
 *
 * @module
 */
import { DatabaseSync, type SQLInputValue } from "node:sqlite";
import { dirname } from "node:path";
import type { Scratch } from "./scratch.ts";
import { type Dialect, install, readRecords, type Story } from "./story.ts";
import { denoCommand, writeProgram } from "./with_client.ts";

export const DATABASE = ".local/share/opencode/opencode.db";

const sessions = (table: string) =>
  `CREATE TABLE IF NOT EXISTS ${table} (id text PRIMARY KEY, project_id text, parent_id text, slug text, directory text,
    title text, version text, metadata text, revert text, time_created integer, time_updated integer);`;

const VERSION_1 = `${sessions("session")}
  CREATE TABLE IF NOT EXISTS message (id text PRIMARY KEY, session_id text, time_created integer, time_updated integer, data text);
  CREATE INDEX IF NOT EXISTS message_order ON message (session_id, time_created, id);
  CREATE TABLE IF NOT EXISTS part (id text PRIMARY KEY, message_id text, session_id text, time_updated integer, data text);
  CREATE INDEX IF NOT EXISTS part_order ON part (message_id, id);
  CREATE INDEX IF NOT EXISTS part_session ON part (session_id);`;

const VERSION_2 = `${sessions("session_v2")}
  CREATE TABLE IF NOT EXISTS session_message (id text PRIMARY KEY, session_id text, type text, seq integer,
    time_updated integer, data text);
  CREATE UNIQUE INDEX IF NOT EXISTS session_message_order ON session_message (session_id, seq);
  CREATE INDEX IF NOT EXISTS session_message_type ON session_message (session_id, type, seq);`;

const json = (value: unknown) => value === undefined ? null : JSON.stringify(value);

/** Opens the database at `path`, which is made if need be. Like the client's, it has a table of credentials. */
export function openDatabase(path: string): DatabaseSync {
  Deno.mkdirSync(dirname(path), { recursive: true });
  const database = new DatabaseSync(path);
  database.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS credential (value text PRIMARY KEY);
    INSERT OR IGNORE INTO credential VALUES ('the stored credential');`);
  return database;
}

/** Adds a session, given as the `info` and the messages of an export of either version. */
// deno-lint-ignore no-explicit-any
export function insertSession(database: DatabaseSync, [info, ...messages]: any[]): void {
  const isOld = !info.location,
    insert = (table: string, ...values: (SQLInputValue | undefined)[]) =>
      database.prepare(`INSERT INTO ${table} VALUES (${values.map(() => "?")})`).run(...values.map((v) => v ?? null));
  const { id, projectID, parentID, slug, title, version, metadata, revert, time } = info;
  const last = messages.at(-1), updated = Math.max(time.updated, (last?.info ?? last)?.time.created ?? 0);
  database.exec(`${isOld ? VERSION_1 : VERSION_2} BEGIN`);
  const row = [id, projectID, parentID, slug, info.directory ?? info.location.directory, title, version];
  insert(isOld ? "session" : "session_v2", ...row, json(metadata), json(revert), time.created, updated);
  for (const [seq, message] of messages.entries()) {
    const { id: messageId, type, sessionID: _, ...data } = message.info ?? message;
    if (isOld) insert("message", messageId, id, data.time.created, data.time.created, json(data));
    else insert("session_message", messageId, id, type, seq, data.time.created, json(data));
    for (const { id: partId, sessionID: _, messageID: __, ...part } of message.parts ?? []) {
      insert("part", partId, messageId, id, data.time.created, json(part));
    }
  }
  database.exec("COMMIT");
}

export function deleteSession(database: DatabaseSync, id: string): void {
  const tables = database.prepare("SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'credential'").all();
  for (const { name } of tables) {
    database.prepare(`DELETE FROM ${name} WHERE ${/^session(_v2)?$/.test(`${name}`) ? "id" : "session_id"} = ?`).run(
      id,
    );
  }
}

/** Like `install`, but the session goes into the database, which is the `path`. */
export function installRows(home: Scratch, dialect: Dialect, story: Story, options?: Parameters<typeof install>[3]) {
  const { path: file, id } = install(home, dialect, story, options), path = home.join(DATABASE);
  using database = openDatabase(path);
  insertSession(database, readRecords(file));
  Deno.removeSync(file);
  return { path, id };
}

/** An environment whose `opencode` imports and deletes as this version does. With `fault`, an import goes wrong. */
export function withStandIn(home: Scratch, version: 1 | 2, fault?: "fails half way" | "skips a message") {
  const script = `${import.meta.dirname}/opencode_stand_in.ts`;
  return writeProgram(home, "opencode", denoCommand(script, String(version), fault ?? ""));
}
