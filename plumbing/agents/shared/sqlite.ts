import type { DatabaseSync, StatementSync } from "node:sqlite";
import { PareError } from "../../errors.ts";
import { bytesAt, fileSource } from "../../jsonl/byte_source.ts";
import { exists } from "../../storage/paths.ts";

const MAGIC = "SQLite format 3\0";
/** The header's byte at this offset is 2 in a database with a write-ahead log. */
const JOURNAL_MODE = 18;
const BUSY_MS = 2000;

/**
 * The open connections, so that a loop over many sessions opens one. Each is closed, with its statements, as soon as
 * the caller waits for input or a timer. So a program that runs for long holds no file open, and sees every change.
 */
const connections = new Map<string, DatabaseSync>();
const statements = new WeakMap<DatabaseSync, Map<string, StatementSync>>();

export function startsDatabase(head: Uint8Array): boolean {
  return String.fromCharCode(...head.subarray(0, MAGIC.length)) === MAGIC;
}

function headOf(path: string): Uint8Array {
  return bytesAt(fileSource(path), 0, JOURNAL_MODE + 1);
}

export function isDatabase(path: string): boolean {
  return exists(path) && startsDatabase(headOf(path));
}

/** Even a read-only connection makes `-wal` and `-shm` files and writes to the latter, unless it is told otherwise. */
function accessTo(path: string): { parameter: string; setUp: string } {
  if (headOf(path)[JOURNAL_MODE] !== 2) return { parameter: "mode=ro", setUp: "" };
  const log = exists(`${path}-wal`) ? Deno.statSync(`${path}-wal`).size : undefined;
  if (log !== undefined && exists(`${path}-shm`)) return { parameter: "readonly_shm=1", setUp: "" };
  if (!log) return { parameter: "immutable=1", setUp: "" };
  // A copy with its log. In exclusive mode the log's index is built in memory.
  const unlocked = Deno.build.os === "windows" ? "win32-none" : "unix-none";
  return { parameter: `vfs=${unlocked}`, setUp: "PRAGMA locking_mode = EXCLUSIVE;" };
}

function connect(path: string): DatabaseSync {
  const { DatabaseSync } = process.getBuiltinModule("node:sqlite"), real = Deno.realPathSync(path);
  const { parameter, setUp } = accessTo(real), uri = `file:${real.replace(/[%?#]/g, encodeURIComponent)}?${parameter}`;
  const database = new DatabaseSync(uri, { readOnly: true });
  connections.set(path, database);
  // A tick that a microtask asks for comes after all microtasks.
  queueMicrotask(() =>
    process.nextTick(() => {
      connections.delete(path);
      database.close();
    })
  );
  database.exec(`${setUp} PRAGMA busy_timeout = ${BUSY_MS}`);
  return database;
}

/** Runs `read` in one transaction. No file is made or changed, whether or not its owner has the database open. */
export function readSqlite<Result>(path: string, owner: string, read: (database: DatabaseSync) => Result): Result {
  let database: DatabaseSync | undefined;
  try {
    database = connections.get(path) ?? connect(path);
    statement(database, "BEGIN").run();
    return read(database);
  } catch (error) {
    if ((error as { code?: string }).code !== "ERR_SQLITE_ERROR") throw error;
    throw new PareError("unknown-format", `${path} cannot be read as ${owner}'s database: ${(error as Error).message}`);
  } finally {
    if (database?.isTransaction) statement(database, "ROLLBACK").run();
  }
}

/** A statement that is prepared once for each connection. */
export function statement(database: DatabaseSync, sql: string): StatementSync {
  const prepared = statements.getOrInsertComputed(database, () => new Map());
  return prepared.getOrInsertComputed(sql, () => database.prepare(sql));
}

export function hasTable(database: DatabaseSync, name: string): boolean {
  return statement(database, "SELECT 1 FROM sqlite_master WHERE name = ?").get(name) !== undefined;
}
