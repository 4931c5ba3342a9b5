import { asNumber, asObject, isObject, type Json } from "../../jsonl/json.ts";
import type { Message, Session } from "../../model/session.ts";

/** OpenCode 1.x and 2.x are two products, with their own tables, commands and records. */
export type Version = 1 | 2;

/** What a line is to the client. The first is the session's `info`, and each of the others one of its messages. */
export type LineKind =
  | "header"
  | "prompt"
  | "response" // one step of the model, with its calls and their results
  | "aside" // text that the client adds
  | "instructions" // 2.x: a change of the system prompt
  | "compaction" // 2.x has the summary in it, and 1.x asks for one
  | "summary" // 1.x: the answer to a compaction
  | "skipped" // shown and never sent, such as a failed response
  | "unfinished" // 2.x: still being written. An import leaves it out
  | "other";

export interface Facts {
  readonly kind: LineKind;
  readonly version: Version;
  /** The id of the first message that a compaction keeps. */
  readonly keeps?: string;
  /** 1.x: the id of the message that a summary answers. */
  readonly answers?: string;
  /** The id of the first message that the header's staged revert takes back. */
  readonly reverts?: string;
  /** 2.x: shared by a `!` command and the text that was sent for it. */
  readonly shell?: string;
  /** What the API said, where it refused the request for this step. */
  readonly refusal?: string;
  /** The files that hold the whole of its oversized outputs. */
  readonly outputFiles?: readonly string[];
}

export type OpenCodeMessage = Message<Facts>;
export type OpenCodeSession = Session<Facts>;

export function isHeader(record: Json): boolean {
  return typeof record.id === "string" && record.id.startsWith("ses") && record.type === undefined;
}

export function versionOf(record: Json): Version {
  if (isHeader(record)) return isObject(record.location) ? 2 : 1;
  return isObject(record.info) ? 1 : 2;
}

export function sessionVersion({ messages }: Session): Version {
  const [first] = messages as readonly OpenCodeMessage[];
  return first.facts.version;
}

/** When a session or a message was made, in milliseconds. */
export function createdAt({ time }: Json): number | undefined {
  const created = asNumber(asObject(time).created);
  return created === undefined || Number.isNaN(new Date(created).getTime()) ? undefined : created;
}

export function timestampOf(info: Json): string | null {
  const created = createdAt(info);
  return created === undefined ? null : new Date(created).toISOString();
}
