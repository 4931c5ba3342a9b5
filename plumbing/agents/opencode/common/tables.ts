import type { DatabaseSync } from "node:sqlite";
import { type Json, parseObject } from "../../../jsonl/json.ts";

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

/** The JSON of a row's `data`, on one line and with the fields that have their own columns. It is not parsed. */
export function withColumns(data: unknown, columns: Json): string {
  const rest = String(data).trimStart().slice(1).replaceAll("\n", " ");
  return `${JSON.stringify(columns).slice(0, -1)}${/^\s*\}/.test(rest) ? "" : ","}${rest}`;
}

/** The fields of `info` that both versions have. Older databases lack some of the columns. */
export function sharedHeader(row: Json): Json {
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
export function jsonColumn(text: unknown): unknown {
  return typeof text === "string" ? parseObject(`{"value":${text}}`)?.value : undefined;
}

/** The rows of a session's first and last prompt, each once. */
export function distinctEnds(first: Json | undefined, last: Json | undefined): Json[] {
  return [first, last?.id === first?.id ? undefined : last].filter((row) => row !== undefined);
}
