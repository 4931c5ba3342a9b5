// Reading an agent's database without knowing its tables, which change from release to release.
import type { DatabaseSync } from "node:sqlite";
import { isDatabase, readSqlite, statement } from "./sqlite.ts";

/** Both quoted for SQL. */
interface Table {
  readonly name: string;
  readonly columns: readonly string[];
}

const SESSION_COLUMN = /^"(?:id|\w*(?:thread|session)_id)"$/;

/** Visits every text and blob. A long one lies in pages that are apart in the file, and here it is whole. */
export function visitValues(path: string, visit: (value: Uint8Array) => void): void {
  readSqlite(path, "an agent", (database) => {
    for (const { name, columns } of tablesIn(database)) {
      const asBytes = columns.map((column) => `CAST(${column} AS BLOB)`).join();
      for (const row of database.prepare(`SELECT ${asBytes} FROM ${name}`).iterate()) {
        for (const value of Object.values(row)) if (value instanceof Uint8Array) visit(value);
      }
    }
  });
}

/** Whether the database has rows of the session with this id. One that cannot be read may have. */
export function hasRowsOf(path: string, id: string): boolean {
  const hasRows = (database: DatabaseSync, { name, columns }: Table): boolean =>
    columns.filter((column) => SESSION_COLUMN.test(column)).some((column) =>
      database.prepare(`SELECT 1 FROM ${name} WHERE ${column} = ?`).get(id)
    );
  try {
    return isDatabase(path) &&
      readSqlite(path, "an agent", (database) => tablesIn(database).some((table) => hasRows(database, table)));
  } catch {
    return true;
  }
}

/** A virtual table has no pages. What it holds is in ordinary ones. */
function tablesIn(database: DatabaseSync): Table[] {
  const quoted = ({ name }: Record<string, unknown>): string => `"${String(name).replaceAll('"', '""')}"`;
  const rows = statement(database, "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0").all();
  return rows.map((row) => ({
    name: quoted(row),
    columns: statement(database, "SELECT name FROM pragma_table_info(?)").all(row.name).map(quoted),
  }));
}
