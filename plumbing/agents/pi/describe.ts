import { asNumber, asObject, asString, isObject, type Json } from "../../jsonl/json.ts";
import type { Description, Message, Role } from "../../model/session.ts";
import { refusalIn } from "../shared/faults.ts";
import { nameTable } from "../shared/name_table.ts";
import { isOwnCompaction, unpacked } from "./carriers.ts";
import { missingField } from "./required.ts";

/** What an entry is to the client. */
export type LineKind =
  | "header"
  | "prompt"
  | "response"
  | "result"
  | "aside" // sent as the user's text: a `!` command, or an extension's message
  | "skipped" // shown and never sent: a failed response, or a `!!` command
  | "compaction"
  | "branch-summary"
  | "system" // the system prompt and the tools, or a change to them
  | "setting" // the model, or the thinking level
  | "edit" // changes what is sent for `target`
  | "label" // names `target`
  | "title"
  | "other"; // such as an extension's state

export interface Facts {
  readonly kind: LineKind;
  /** A header of version 1, whose entries are chained in file order whatever ids they have. */
  readonly sequential?: boolean;
  /** The model that answered, or was chosen. */
  readonly model?: string;
  readonly api?: string;
  /** What the API said when it refused the request. */
  readonly refusal?: string;
  /** When a prompt was typed, in milliseconds. Its entry is written when the model gets it. */
  readonly typed?: number;
  /** The entry that an edit or a label is about, or the first that a compaction keeps. */
  readonly target?: string;
  /** Version 1: the first entry that a compaction keeps, counting readable lines from 0. */
  readonly firstKept?: number;
  /** An edit's new content, or null if its target is left out. */
  readonly replacement?: unknown;
  /** A compaction by pare's extension. */
  readonly own?: boolean;
  /** The message lies in a carrier. */
  readonly carried?: boolean;
  /** The id of the entry that pare's compaction wrote this one from. */
  readonly copyOf?: string;
  /** The temporary file that has all of an output which was cut short. */
  readonly outputFile?: string;
  /** A field without which Pi fails. */
  readonly lacks?: string;
}

export type PiMessage = Message<Facts>;

const ROLES = new Map<unknown, Role>([
  ["user", "user"],
  ["bashExecution", "user"],
  ["assistant", "assistant"],
  ["toolResult", "tool"],
]);

const KIND_OF_TYPE = nameTable<LineKind>({
  aside: ["custom_message"],
  "branch-summary": ["branch_summary"],
  setting: ["thinking_level_change"],
  title: ["session_info"],
});

const KIND_OF_ROLE = nameTable<LineKind>({
  result: ["toolResult"],
  system: ["system"],
  aside: ["bashExecution", "custom", "hookMessage"],
  "branch-summary": ["branchSummary", "compactionSummary"],
});

const FIXED = new Set<LineKind>(["header", "compaction", "system", "setting"]);

/** A session from elsewhere could name any file, so only one with a name of Pi's counts. */
const OUTPUT_NAME = /[\\/]pi-[^\\/]+$/;

/** Entries count too, because the header may be the line that is torn. */
export function recognises({ type, id, message, parentId }: Json): boolean {
  if (type === "session") return typeof id === "string";
  return type === "message" && parentId !== undefined && "role" in asObject(message);
}

export function describe(line: Json): Description<Facts> {
  const record = unpacked(line), carried = record !== line, copyOf = asString(record.copyOf);
  const type = asString(record.type) ?? "unknown", message = asObject(type === "message" && record.message);
  const facts = type === "message" ? messageFacts(message) : entryFacts(type, record);
  const lacks = missingField(record);
  return {
    type,
    role: ROLES.get(message.role) ?? "system",
    id: type === "session" ? null : asString(record.id) || null,
    parentId: asString(record.parentId) || null,
    timestamp: asString(record.timestamp) ?? null,
    response: null,
    fixed: FIXED.has(facts.kind) || message.role === "compactionSummary",
    facts: carried || copyOf !== undefined || lacks ? { ...facts, carried, copyOf, lacks } : facts,
  };
}

/** Whether an entry counts although a compaction has passed over it. */
export function isState({ facts: { kind } }: PiMessage): boolean {
  return kind === "setting" || kind === "other";
}

export function isSkipped({ role, stopReason, excludeFromContext }: Json): boolean {
  return role === "assistant" ? stopReason === "aborted" || stopReason === "error" : excludeFromContext === true;
}

function messageFacts(message: Json): Facts {
  if (isSkipped(message)) return { kind: "skipped", refusal: refusalIn(asString(message.errorMessage)) };
  if (message.role === "user") return { kind: "prompt", typed: asNumber(message.timestamp) };
  if (message.role === "assistant") {
    return { kind: "response", model: asString(message.model), api: asString(message.api) };
  }
  const kind = KIND_OF_ROLE.get(message.role) ?? "other";
  const outputFile = asString(message.fullOutputPath ?? asObject(message.details).fullOutputPath);
  return outputFile && OUTPUT_NAME.test(outputFile) ? { kind, outputFile } : { kind };
}

function entryFacts(type: string, record: Json): Facts {
  switch (type) {
    case "session":
      return { kind: "header", sequential: (asNumber(record.version) ?? 1) < 2 };
    case "model_change":
      return { kind: "setting", model: asString(record.modelId) };
    case "compaction":
      return {
        kind: "compaction",
        own: isOwnCompaction(record),
        target: firstKeptId(record),
        firstKept: asNumber(record.firstKeptEntryIndex),
      };
    case "context_edit": {
      const replacement = isObject(record.replacement) ? record.replacement.content : null;
      return { kind: "edit", target: asString(record.targetId), replacement };
    }
    case "label":
      return { kind: "label", target: asString(record.targetId) };
    default:
      return { kind: KIND_OF_TYPE.get(type) ?? "other" };
  }
}

/** An extension that wants nothing kept names no entry: by an empty id, or by a word such as `__none__`. */
function firstKeptId(record: Json): string | undefined {
  const id = asString(record.firstKeptEntryId) ?? "";
  const isWord = record.fromHook === true && !isOwnCompaction(record) && !/\d|^[a-f]{8}$/.test(id);
  return id === "" || isWord ? undefined : id;
}
