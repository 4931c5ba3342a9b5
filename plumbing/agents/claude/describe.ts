import { asObject, asString, type Json } from "../../jsonl/json.ts";
import type { Description, Message } from "../../model/session.ts";
import { refusalIn } from "../shared/faults.ts";
import { nameTable } from "../shared/name_table.ts";
import { attachmentLineKind, notificationText } from "./attachments.ts";
import { SYNTHETIC } from "./compose.ts";
import { launchOf } from "./notifications.ts";
import { leadingTag } from "./wrappers.ts";

/** What a line is to the client. */
const LINE_KINDS = [
  // Chain lines
  "message",
  "boundary", // starts a compaction
  "setting", // a summary or set-up, which no turn owns
  "command", // a slash command, which is a prompt if it starts work
  "command-output",
  "shell", // a `!` command
  "notification", // a background task has finished; `target` is the call that started it
  "hook",
  "silent", // links the chain and is never sent
  // Other lines
  "pointer", // chooses the branch that ends in `target`
  "log", // repeats what the current turn sent
  "queue", // repeats a prompt
  "title",
  "caption", // an old title for the branch that ends in `target`
  "history", // file backups for the prompt `target`
  "state", // the last of each type counts
  "header", // marks a fork
  "tie", // joins this one session to another, or to a remote one
  "unknown",
] as const;
export type LineKind = typeof LINE_KINDS[number];

/** The lines that a compaction carries over, and the line that they follow. */
export interface Preserved {
  readonly anchor?: string;
  readonly ids?: readonly string[];
  readonly head?: string;
  readonly tail?: string;
}

export interface Facts {
  readonly kind: LineKind;
  readonly sidechain?: boolean;
  readonly target?: string;
  /** A pointer that wins even over later messages. */
  readonly explicit?: boolean;
  readonly preserved?: Preserved;
  /** The id of the line at which the conversation stood when it was compacted. */
  readonly follows?: string;
  /** The client wrote this answer itself. */
  readonly synthetic?: boolean;
  /** What the API said when it refused the request. */
  readonly refusal?: string;
  /** The subagent whose result this is. */
  readonly agentId?: string;
  /** The file that has all of a result which was too large to send. */
  readonly outputFile?: string;
  /** The id of the line that a mod's compaction wrote this one from. */
  readonly copyOf?: string;
  /** A mod wrote this line as the user's. */
  readonly built?: boolean;
  /** The id of the call whose progress, or whose hook's output, this is. */
  readonly aboutCall?: string;
  /** It retells the conversation so far to a user who was away. */
  readonly recap?: boolean;
}

export type ClaudeMessage = Message<Facts>;

const CHAIN_TYPES = new Set(["user", "assistant", "attachment", "system", "progress"]);

const OTHER_KINDS = nameTable<LineKind>({
  pointer: ["last-prompt"],
  log: ["call-started", "api-request", "api-request-shape", "api-request-blob", "api-request-route"],
  queue: ["queue-operation"],
  title: ["custom-title", "ai-title", "agent-name"],
  caption: ["summary"],
  history: ["file-history-snapshot", "file-history-delta"],
  state: ["mode", "permission-mode", "cost-state", "tools-used", "atis-latch", "pr-link", "relocated"],
  tie: ["continued-in", "bridge-session"],
  header: ["cc-session-fork"],
});

const KIND_OF_TAG = nameTable<LineKind>({
  command: ["command-name", "command-message"],
  "command-output": ["local-command-stdout", "local-command-stderr"],
  setting: ["local-command-caveat"],
  shell: ["bash-input"],
  notification: ["task-notification"],
});

/** Most lines have no other facts, and share these: those of the main chain, and those of a sidechain. */
const PLAIN_FACTS: readonly ReadonlyMap<LineKind, Facts>[] = [false, true]
  .map((sidechain) => new Map(LINE_KINDS.map((kind) => [kind, { kind, sidechain }])));

export function recognises(record: Json): boolean {
  const type = asString(record.type) ?? "";
  if (CHAIN_TYPES.has(type)) {
    return "uuid" in record || "parentUuid" in record || "sessionId" in record || isSpeech(record);
  }
  return OTHER_KINDS.has(type) && (type !== "summary" || "leafUuid" in record);
}

function isSpeech({ type, message }: Json): boolean {
  return (type === "user" || type === "assistant") && "content" in asObject(message);
}

export function isChained({ type }: Description<Facts>): boolean {
  return CHAIN_TYPES.has(type);
}

export function describe(record: Json): Description<Facts> {
  const type = asString(record.type) ?? "unknown";
  const own = CHAIN_TYPES.has(type) ? chainFacts(type, record) : otherFacts(type, record);
  const copyOf = asString(record.copyOf), built = record.rowSource === "hook";
  const facts = built || copyOf !== undefined ? { ...own, copyOf, built } : own;
  return {
    type,
    role: type === "user" || type === "assistant" ? type : "system",
    id: asString(record.uuid) ?? null,
    parentId: asString(record.parentUuid) ?? null,
    timestamp: asString(record.timestamp) ?? null,
    response: type === "assistant" ? asString(asObject(record.message).id) ?? null : null,
    fixed: facts.kind === "boundary",
    facts,
  };
}

function plainFacts(kind: LineKind, sidechain = false): Facts {
  return PLAIN_FACTS[Number(sidechain)].get(kind)!;
}

function chainFacts(type: string, record: Json): Facts {
  const sidechain = record.isSidechain === true, kind = chainKind(type, record);
  if (kind === "boundary") {
    return {
      kind,
      sidechain,
      follows: asString(record.logicalParentUuid),
      preserved: preservedBy(asObject(record.compactMetadata)),
    };
  }
  if (record.isApiErrorMessage === true) return { kind, sidechain, refusal: refusalIn(firstText(record)) };
  if (kind === "notification") {
    const text = notificationText(asObject(record.attachment)) ?? firstText(record);
    return { kind, sidechain, target: launchOf(text) };
  }
  if (kind === "message" && asObject(record.message).model === SYNTHETIC) {
    return { kind, sidechain, synthetic: true };
  }
  if (record.subtype === "away_summary") return { kind, sidechain, recap: true };
  const aboutCall = asString(record.parentToolUseID ?? record.toolUseID ?? asObject(record.attachment).toolUseID);
  if (aboutCall !== undefined) return { kind, sidechain, aboutCall };
  const agentId = asString(asObject(record.toolUseResult).agentId);
  const outputFile = type === "user" ? outputFileOf(record) : undefined;
  return agentId || outputFile ? { kind, sidechain, agentId, outputFile } : plainFacts(kind, sidechain);
}

/** Any tool could print such a note, so only a file in a `tool-results` folder counts. */
function outputFileOf({ message }: Json): string | undefined {
  const { content } = asObject(message), result = Array.isArray(content) ? asObject(content[0]).content : undefined;
  const text = asString(Array.isArray(result) ? asObject(result[0]).text : result);
  if (!text?.startsWith("<persisted-output>")) return undefined;
  return /saved to: (.+[\\/]tool-results[\\/][\w.-]+)$/m.exec(text.slice(0, 2000))?.[1];
}

function chainKind(type: string, record: Json): LineKind {
  switch (type) {
    case "assistant":
      return record.isApiErrorMessage === true ? "silent" : "message";
    case "user":
      return record.isCompactSummary === true ? "setting" : KIND_OF_TAG.get(leadingTag(firstText(record))) ?? "message";
    case "attachment":
      return attachmentLineKind(record);
    case "system":
      if (record.subtype === "compact_boundary") return "boundary";
      return record.subtype === "local_command" ? "command-output" : "silent";
    default:
      return "silent";
  }
}

function firstText({ message }: Json): string {
  const { content } = asObject(message);
  return asString(Array.isArray(content) ? asObject(content[0]).text : content) ?? "";
}

function preservedBy({ preservedMessages, preservedSegment }: Json): Preserved | undefined {
  const { anchorUuid, uuids } = asObject(preservedMessages), segment = asObject(preservedSegment);
  if (Array.isArray(uuids)) return { anchor: asString(anchorUuid), ids: uuids.map((id) => asString(id) ?? "") };
  const [anchor, head, tail] = [segment.anchorUuid, segment.headUuid, segment.tailUuid].map(asString);
  return head && tail ? { anchor, head, tail } : undefined;
}

function otherFacts(type: string, record: Json): Facts {
  const kind = OTHER_KINDS.get(type) ?? "unknown";
  if (kind === "pointer" && "leafUuid" in record) {
    return { kind, target: asString(record.leafUuid), explicit: record.explicit === true };
  }
  if (kind === "caption") return { kind, target: asString(record.leafUuid) };
  if (kind !== "history") return plainFacts(kind);
  return {
    kind,
    target: asString(record.snapshotMessageId ?? asObject(record.snapshot).messageId ?? record.messageId),
  };
}

/** Whether a line starts with a prompt that the user typed between turns. */
export function isTyped({ type, blocks }: ClaudeMessage): boolean {
  return type === "user" && blocks[0]?.kind === "prompt";
}

/** Whether a line is the model's own, as against one that the client wrote in its name. */
export function isResponse({ role, facts }: ClaudeMessage): boolean {
  return role === "assistant" && facts.kind === "message" && !facts.synthetic;
}

/** Whether a line is sent as the user's or the assistant's. */
export function isSpeaker({ role, facts }: ClaudeMessage): boolean {
  return role !== "system" && facts.kind !== "silent";
}
