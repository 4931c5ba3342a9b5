import type { DatabaseSync } from "node:sqlite";
import { PareError } from "../../errors.ts";
import { type ByteSource, memorySource } from "../../jsonl/byte_source.ts";
import { type Json, parseObject } from "../../jsonl/json.ts";
import type { LocatedFile, StoredSession } from "../../model/store.ts";
import { hasTable, readSqlite, statement } from "../shared/sqlite.ts";
import type { Version } from "./describe.ts";
import { type Tables, TABLES_1, TABLES_2 } from "./tables.ts";

/** The same file holds the user's credentials. Only the tables of sessions are ever read. */
function readDatabase<Result>(path: string, read: (database: DatabaseSync, all: Tables[]) => Result): Result {
  return readSqlite(path, "OpenCode", (database) => {
    return read(database, [TABLES_2, TABLES_1].filter(({ sessions }) => hasTable(database, sessions)));
  });
}

/** The latest version that has used a database, or undefined if it is not OpenCode's. */
export function databaseVersion(path: string): Version | undefined {
  return readDatabase(path, (database, [latest]) => {
    if (latest === TABLES_2) return 2;
    return latest && hasTable(database, "part") ? 1 : undefined;
  });
}

/** A database's sessions, the latest first. */
export function sessionsIn(path: string): LocatedFile[] {
  const rows = readDatabase(
    path,
    (database, all) =>
      all.flatMap(({ sessions }) => statement(database, `SELECT id, parent_id, time_updated FROM ${sessions}`).all()),
  );
  const found = new Map<unknown, LocatedFile>();
  for (const { id, parent_id, time_updated } of rows.sort((a, b) => Number(b.time_updated) - Number(a.time_updated))) {
    const session = { path, id: String(id), subagent: parent_id !== null, modified: Number(time_updated) };
    if (!found.has(id)) found.set(id, session);
  }
  return [...found.values()];
}

/** 2.x copies the sessions of 1.x once, and either version may then go on with its own copy. The later one counts. */
function findRow(database: DatabaseSync, all: Tables[], id: string, columns: string): [Json, Tables] | undefined {
  let found: [Json, Tables] | undefined;
  for (const tables of all) {
    const row = statement(database, `SELECT ${columns} FROM ${tables.sessions} WHERE id = ?`).get(id);
    if (row && (!found || Number(row.time_updated) > Number(found[0].time_updated))) found = [row, tables];
  }
  return found;
}

export function hasSession({ path, id }: StoredSession): boolean {
  return readDatabase(path, (database, all) => findRow(database, all, id, "time_updated") !== undefined);
}

/** The model of the latest prompt in 1.x, which is one that the user has. */
export function latestModel(path: string): unknown {
  const sql = `SELECT data FROM message WHERE instr(data, '"role":"user"') ORDER BY rowid DESC LIMIT 1`;
  return readDatabase(path, (database) => parseObject(String(statement(database, sql).get()?.data))?.model);
}

/** When a session last changed, in milliseconds, and the bytes of its messages. */
export function sessionStamp({ path, id }: StoredSession): { modified: number; size: number } | undefined {
  return readDatabase(path, (database, all) => {
    const [row, tables] = findRow(database, all, id, "time_updated") ?? [];
    if (!row || !tables) return undefined;
    const { size } = statement(database, `SELECT (${tables.size}) AS size`).get(id)!;
    return { modified: Number(row.time_updated), size: Number(size) };
  });
}

/**
 * The lines of the session that `wanted` names in whole or in part, else of the only one. With `ends`, only what a listing
 * needs.
 */
export function openRows(path: string, wanted: string | undefined, ends: boolean): ByteSource {
  const lines = readDatabase(path, (database, all) => {
    const found = wanted === undefined ? undefined : findRow(database, all, wanted, "*");
    if (!found) return undefined;
    const [row, tables] = found, header = JSON.stringify(tables.header(row));
    if (!ends) return encoded(header, tables.messages(database, wanted!));
    const last = JSON.stringify({ type: "idle", time: { created: row.time_updated } });
    return Buffer.from([header, ...tables.ends(database, wanted!), last].join("\n"));
  });
  return lines ? memorySource(lines) : openRows(path, chosenId(path, wanted), ends);
}

/** One line at a time, since a session can be longer than a string. */
function encoded(header: string, messages: Iterable<string>): Uint8Array {
  const chunks = [Buffer.from(`${header}\n`)];
  for (const line of messages) chunks.push(Buffer.from(`${line}\n`));
  return Buffer.concat(chunks);
}

function chosenId(path: string, wanted = ""): string {
  const matches = sessionsIn(path).filter(({ id, subagent }) =>
    wanted ? id!.toLowerCase().includes(wanted.toLowerCase()) : !subagent
  );
  if (matches.length === 1) return matches[0].id!;
  const named = wanted && ` that match "${wanted}"`;
  if (!matches.length) throw new PareError("session-not-found", `${path} holds no sessions${named}`);
  const rows = matches.slice(0, 20).map(({ id }) => `  ${id}`);
  const hint = [...rows, "Name one by its id, or as PATH#ID."].join("\n");
  throw new PareError("ambiguous-session", `${path} holds ${matches.length} sessions${named}`, hint);
}
