import { asNumber, asObject, asObjects, asString, isObject, type Json } from "../../jsonl/json.ts";
import type { About, Description, Message, Session } from "../../model/session.ts";
import { splitMark } from "../../model/title_mark.ts";
import { refusalIn } from "../shared/faults.ts";
import { nameTable } from "../shared/name_table.ts";
import { learnOrigin } from "../shared/origin.ts";

/** OpenCode 1.x and 2.x are two products, with their own tables, commands and records. A name's digit says whose it is. */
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

const KIND_OF_TYPE_2 = nameTable<LineKind>({
  prompt: ["user"],
  aside: ["synthetic", "skill", "shell"],
  instructions: ["system"],
});

const FIXED = new Set<LineKind>(["header", "compaction", "summary"]);
/** 1.x writes these in the user's or the assistant's name. */
const UNSPOKEN = new Set<LineKind>(["aside", "compaction", "summary"]);

/** What is sent before the call that stands for a `!` command. */
const SHELL_OPENING = "The following tool was executed by the user";
/** What the client calls a session until a model has named it. */
const UNNAMED = /^(New|Child) session( - \d{4}-|$)/;
const SAVED_TO = /full output saved to:? ([^\]\n]+)/i;
/** A session from elsewhere could name any file, so only one in OpenCode's own folders counts. */
const OUTPUT_PATH = /[\\/]opencode[\\/](tool-output[\\/]tool_\w+|shell[\\/]\w+[\\/]sh_\w+\.out)$/;

/** The client writes no lines. These are the lines of a session that pare has kept as it read it. */
export function recognises(record: Json): boolean {
  return isHeader(record) && isObject(record.time);
}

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

/** A message's own fields, which 1.x keeps apart from its parts. */
export function infoOf(record: Json): Json {
  return isObject(record.info) ? record.info : record;
}

export function modelOf({ modelID, model }: Json): string | undefined {
  return asString(modelID ?? asObject(model).id);
}

/** When a session or a message was made, in milliseconds. */
export function createdAt({ time }: Json): number | undefined {
  const created = asNumber(asObject(time).created);
  return created === undefined || Number.isNaN(new Date(created).getTime()) ? undefined : created;
}

export function describe(record: Json): Description<Facts> {
  const kind = kindOf(record), version = versionOf(record), info = infoOf(record), created = createdAt(info);
  const type = kind === "header" ? "session" : asString(version === 1 ? info.role : info.type) ?? "unknown";
  return {
    type,
    role: (type === "user" || type === "assistant") && !UNSPOKEN.has(kind) ? type : "system",
    id: kind === "header" ? null : asString(info.id) ?? null,
    // In 1.x `parentID` names a step's prompt, and plays no part in the order.
    parentId: null,
    timestamp: created === undefined ? null : new Date(created).toISOString(),
    response: null,
    fixed: FIXED.has(kind) || type.endsWith("-switched"),
    facts: factsOf(record, kind, version),
  };
}

export function kindOf(record: Json): LineKind {
  if (isHeader(record)) return "header";
  return versionOf(record) === 1 ? kindOf1(record) : kindOf2(record);
}

function kindOf1(record: Json): LineKind {
  const { role, error, summary, finish } = asObject(record.info), nodes = asObjects(record.parts);
  if (role === "user") return compactionOf(record) ? "compaction" : nodes.some(startsTurn) ? "prompt" : "aside";
  if (role !== "assistant") return "other";
  if (error === undefined) return summary === true && finish ? "summary" : "response";
  // Of the steps that failed, only one that the user stopped is sent.
  const hasContent = nodes.some(({ type }) => type !== "step-start" && type !== "reasoning");
  return asObject(error).name === "MessageAbortedError" && hasContent ? "response" : "skipped";
}

export function compactionOf({ parts }: Json): Json | undefined {
  return asObjects(parts).find(({ type }) => type === "compaction");
}

function startsTurn({ type, synthetic, text }: Json): boolean {
  return type === "text" ? synthetic !== true || text === SHELL_OPENING : type === "file" || type === "subtask";
}

function kindOf2({ type, status, time, error, content }: Json): LineKind {
  if (status === "running") return "unfinished";
  if (type === "assistant" && error !== undefined && !asObjects(content).length) return "skipped";
  if (type === "assistant") return asObject(time).completed === undefined ? "unfinished" : "response";
  if (type === "compaction") return status === "completed" ? "compaction" : "skipped";
  return KIND_OF_TYPE_2.get(type) ?? "other";
}

function factsOf(record: Json, kind: LineKind, version: Version): Facts {
  if (kind === "header") return { kind, version, reverts: asString(asObject(record.revert).messageID) };
  const { error, parentID, shellID, metadata } = infoOf(record);
  const isFailedStep = kind === "skipped" && record.type !== "compaction";
  return {
    kind,
    version,
    keeps: kind === "compaction" ? firstKeptId(record) || undefined : undefined,
    answers: kind === "summary" ? asString(parentID) : undefined,
    shell: asString(shellID ?? asObject(metadata).shellID),
    refusal: isFailedStep ? refusalOf(asObject(version === 1 ? asObject(error).data : error)) : undefined,
    outputFiles: outputFilesIn(version === 1 ? record.parts : record.content),
  };
}

function firstKeptId(compaction: Json): string | undefined {
  if (versionOf(compaction) === 1) return asString(compactionOf(compaction)!.tail_start_id);
  // A compaction by the provider holds all that is sent of the earlier messages.
  return asObject(compaction.native).messages ? undefined : asString(asObject(compaction.metadata).keepID);
}

/** What the API said, if a step's error is a refusal of the request. 1.x has the status as `statusCode`. */
function refusalOf({ statusCode, status = statusCode, message }: Json): string | undefined {
  return refusalIn(`${asNumber(status) ?? ""} ${asString(message) ?? ""}`.trim());
}

/** The files that have the whole of the outputs that these parts hold only some of. The client keeps them for a week. */
function outputFilesIn(nodes: unknown): string[] | undefined {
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

export function learn(record: Json, about: About): void {
  const kind = kindOf(record), holdsSummary = kind === (versionOf(record) === 1 ? "summary" : "compaction");
  if (holdsSummary) about.usage = undefined;
  else if (kind === "header") learnHeader(record, about);
  else if (kind === "response") learnResponse(infoOf(record), about);
}

function learnHeader(info: Json, about: About): void {
  const title = asString(info.title);
  about.id ??= asString(info.id);
  about.cwd ??= asString(asObject(info.location).directory ?? info.directory);
  learnOrigin(asObject(info.metadata).pare, about);
  if (typeof info.parentID === "string") about.subagent = true;
  // One field has the model's name for a session or the user's, so it may retell the first prompt.
  if (title && splitMark(title).deeds.length) about.title = title;
  else if (title && !UNNAMED.test(title)) about.autoTitle = title;
}

function learnResponse(info: Json, about: About): void {
  const { input, output, cache } = asObject(info.tokens), { read, write } = asObject(cache);
  const usage = [input, output, read, write].reduce((sum: number, count) => sum + (asNumber(count) ?? 0), 0);
  about.model = modelOf(info) ?? about.model;
  if (usage) about.usage = usage;
}
