import { asNumber, asObject, asObjects, asString, isObject, type Json } from "../../../jsonl/json.ts";
import type { About, Message, Session } from "../../../model/session.ts";
import { refusalIn } from "../../shared/refusals.ts";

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

const SAVED_TO = /full output saved to:? ([^\]\n]+)/i;
/** A session from elsewhere could name any file, so only one in OpenCode's own folders counts. */
const OUTPUT_PATH = /[\\/]opencode[\\/](tool-output[\\/]tool_\w+|shell[\\/]\w+[\\/]sh_\w+\.out)$/;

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

/** The files that have the whole of the outputs that these parts hold only some of. The client keeps them for a week. */
export function outputFilesIn(nodes: unknown): string[] | undefined {
  const files = asObjects(nodes).flatMap(({ state }) => outputFileOf(asObject(state)) ?? []);
  return files.length ? files : undefined;
}

function outputFileOf({ metadata, output, content }: Json): string | undefined {
  const { truncated, outputPath } = asObject(metadata);
  if (truncated !== true) return undefined;
  const text = asString(output) ?? asObjects(content).map(({ text }) => asString(text)).join("\n");
  const path = asString(outputPath) ?? SAVED_TO.exec(text)?.[1];
  return path && OUTPUT_PATH.test(path) ? path : undefined;
}

/** Learns from a step's model and counters. */
export function learnResponse(model: unknown, tokens: unknown, about: About): void {
  const { input, output, cache } = asObject(tokens), { read, write } = asObject(cache);
  const usage = [input, output, read, write].reduce((sum: number, count) => sum + (asNumber(count) ?? 0), 0);
  about.model = asString(model) ?? about.model;
  if (usage) about.usage = usage;
}

/** What the API said, if a step's error is a refusal of the request. 1.x has the status as `statusCode`. */
export function refusalOf({ statusCode, status = statusCode, message }: Json): string | undefined {
  return refusalIn(`${asNumber(status) ?? ""} ${asString(message) ?? ""}`.trim());
}
