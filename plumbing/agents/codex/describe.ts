import { asNumber, asObject, asObjects, asString, type Json } from "../../jsonl/json.ts";
import type { Description, Message, Role } from "../../model/session.ts";
import { estimateTokens } from "../../tokens/estimate_tokens.ts";
import { refusalIn } from "../shared/faults.ts";
import { nameTable } from "../shared/name_table.ts";
import { isBareItem, itemOf, messageParts, parts, PASSTHROUGH } from "./parts.ts";
import { isAmbiguous } from "./wrappers.ts";

/** What a line does on resume. */
export type LineKind =
  | "header"
  // Sent to the model
  | "prompt"
  | "context" // instructions, the environment or tools, told once
  | "item" // the rest of the conversation
  | "compaction" // replaces all that came before
  | "summary" // an early compaction, which keeps the prompts before it
  // Not sent
  | "world" // which context the model has been told
  | "setting" // the latest of its `name` counts
  | "rollback"
  | "start"
  | "end"
  | "usage"
  | "event" // for the screen
  | "other";

/** What an event repeats. */
export type Shown = "prompt" | "answer" | "thinking" | "call" | "search" | "shell" | "mail";

export interface Header {
  readonly paginated: boolean;
  readonly hasProvider: boolean;
  readonly version: string;
  /** The rollout whose start, up to this ordinal and byte, comes before this file. */
  readonly base?: { readonly id: string; readonly ordinal: number; readonly bytes: number };
}

export interface Facts {
  kind: LineKind;
  readonly ordinal?: number;
  /** The turn that an event names. */
  turnId?: string;
  /** A setting's or an event's type. */
  name?: string;
  shows?: Shown;
  /** The id of the item or call that it repeats. */
  of?: string;
  /** It has a field for a command's output, or for the turn's last answer. */
  quotes?: boolean;
  /** The turns that a rollback discards, a response's reasoning tokens, or the tokens that a long result is cut to. */
  count?: number;
  /** A user message whose text does not tell whether the user wrote it. */
  ambiguous?: boolean;
  /** From before lines had an envelope. */
  bare?: boolean;
  header?: Header;
  /** A field of a header without which Codex refuses the file. */
  lacks?: string;
  /** What the API said when it refused the turn's request. */
  refusal?: string;
}

export type CodexMessage = Message<Facts>;

const RECORD_KINDS = nameTable<LineKind>({
  header: ["session_meta"],
  world: ["world_state"],
  setting: ["turn_context", "dynamic_tools_updated"],
  usage: ["token_usage_record"],
  event: ["inter_agent_communication_metadata", "inter_agent_communication", "retained_context"],
});

const EVENT_KINDS = nameTable<LineKind>({
  start: ["task_started", "turn_started"],
  end: ["task_complete", "turn_complete", "turn_aborted"],
  usage: ["token_count"],
  rollback: ["thread_rolled_back"],
  setting: ["thread_settings_applied", "thread_goal_updated"],
});

/** By the type of a legacy event, or of a paginated event's item. */
const SHOWN = nameTable<Shown>({
  prompt: ["user_message", "UserMessage"],
  answer: ["agent_message", "AgentMessage", "Plan"],
  thinking: ["agent_reasoning", "agent_reasoning_raw_content", "Reasoning"],
  search: ["web_search_end", "WebSearch"],
  mail: ["inter_agent_communication_metadata"],
});

const HEADER_FIELDS = ["id", "timestamp", "cwd", "originator", "cli_version"];
const FIXED: ReadonlySet<LineKind> = new Set(["header", "context", "compaction", "summary", "world", "setting"]);
/** Codex cuts a longer result down to this when it resumes. */
const LONGEST_RESULT = 48_000;

export function isBareHeader(record: Json): boolean {
  return record.type === undefined && typeof record.id === "string" && typeof record.timestamp === "string" &&
    "instructions" in record;
}

export function recognises(record: Json): boolean {
  const enveloped = /^(?:session_meta|response_item|event_msg|turn_context)$/.test(asString(record.type) ?? "");
  return enveloped ? "payload" in record : isBareHeader(record) || record.record_type === "state";
}

export function describe(record: Json): Description<Facts> {
  const item = itemOf(record), payload = asObject(record.payload);
  const bare = record.payload === undefined && (isBareItem(record) || isBareHeader(record) || "record_type" in record);
  const facts: Facts = {
    kind: RECORD_KINDS.get(record.type) ?? "other",
    ordinal: asNumber(record.ordinal),
    turnId: undefined,
    name: undefined,
    shows: undefined,
    of: undefined,
    quotes: false,
    count: undefined,
    ambiguous: false,
    bare,
    header: undefined,
    refusal: undefined,
  };
  let role: Role = "system", id: string | undefined;
  if (item) {
    role = describeItem(record, item, facts);
    // An answer whose id went with its reasoning is still named by compactions.
    id = asString(item.id ?? asObject(asObject(asObject(record.metadata).retained_source).id).message_id);
  } else if (record.type === "compacted") {
    facts.kind = compactionKind(payload);
    if (facts.kind !== "other") role = "user";
  } else if (facts.kind === "header" || isBareHeader(record)) {
    Object.assign(facts, { kind: "header", header: headerOf(payload) });
    if (!bare) facts.lacks = HEADER_FIELDS.find((name) => typeof payload[name] !== "string");
    id = asString(payload.id ?? record.id);
  } else describeEvent(record, payload, facts);
  return {
    type: asString(record.type ?? record.record_type) ?? (facts.kind === "header" ? "session_meta" : "unknown"),
    role,
    id: id ?? null,
    parentId: null,
    timestamp: asString(record.timestamp) ?? null,
    response: null,
    fixed: FIXED.has(facts.kind),
    facts,
  };
}

/** Codex ignores a compaction whose two lists differ in length. */
function compactionKind({ replacement_history: items, replacement_history_metadata: notes }: Json): LineKind {
  if (!Array.isArray(items)) return "summary";
  return Array.isArray(notes) && notes.length !== items.length ? "other" : "compaction";
}

export function headerOf({ history_mode, history_base, model_provider, cli_version }: Json): Header {
  const { thread_id, end_ordinal_exclusive, end_byte_offset } = asObject(history_base), id = asString(thread_id);
  return {
    paginated: history_mode === "paginated",
    hasProvider: typeof model_provider === "string",
    version: asString(cli_version) ?? "",
    base: id === undefined
      ? undefined
      : { id, ordinal: asNumber(end_ordinal_exclusive) ?? 0, bytes: asNumber(end_byte_offset) ?? 0 },
  };
}

function describeItem(record: Json, item: Json, facts: Facts): Role {
  const type = asString(item.type) ?? "";
  facts.kind = "item";
  if (type === "message") return item.role === "assistant" ? "assistant" : describeMessage(item, facts);
  if (type === "reasoning" || type.endsWith("_call")) return "assistant";
  if (type.endsWith("_output")) {
    const text = asString(item.output) ?? asObjects(item.output).map((node) => asString(node.text) ?? "").join("");
    if (text.length > LONGEST_RESULT) facts.count = estimateTokens(text.slice(0, LONGEST_RESULT));
    return "tool";
  }
  if (type === "additional_tools" || type === "configuration_update") facts.kind = "context";
  if (type !== "agent_message") return "system";
  if (parts(record)[0].kind === "prompt") facts.kind = "prompt";
  return "user";
}

function describeMessage(item: Json, facts: Facts): Role {
  const found = messageParts(item), { content_item_kinds } = asObject(item[PASSTHROUGH]);
  // The stub of an image is a note in the user's message.
  const typed = item.role === "user" && found.some(({ kind, use }) => kind !== "injected" || use === "note");
  facts.kind = typed ? "prompt" : found.some(({ context }) => context) ? "context" : "item";
  facts.ambiguous = item.role === "user" && !content_item_kinds && found.length > 0 &&
    found.every(({ text }) => isAmbiguous(text));
  return facts.kind === "context" ? "system" : "user";
}

function describeEvent(record: Json, payload: Json, facts: Facts): void {
  const isEvent = record.type === "event_msg";
  if (isEvent) facts.kind = EVENT_KINDS.get(payload.type) ?? "event";
  facts.name = asString(isEvent ? payload.type : record.type);
  facts.turnId = asString(payload.turn_id);
  facts.refusal = refusalIn(asString(facts.name === "error" ? payload.message : asObject(payload.error).message));
  if (facts.kind === "rollback") facts.count = asNumber(payload.num_turns);
  else if (facts.kind === "usage") facts.count = asNumber(lastUsage(payload).reasoning_output_tokens);
  else if (facts.kind === "end") facts.quotes = typeof payload.last_agent_message === "string";
  if (facts.kind !== "event") return;
  const shown = shownPart(payload), type = asString(shown.type) ?? facts.name;
  facts.of = type === "ContextCompaction" ? undefined : asString(shown.call_id ?? shown.id ?? shown.event_id);
  facts.shows = shown.source === "user_shell" ? "shell" : SHOWN.get(type) ?? (facts.of ? "call" : undefined);
  facts.quotes = "aggregated_output" in shown || "stdout" in shown;
}

/** What an event puts on the screen. */
export function shownPart(payload: Json): Json {
  return payload.type === "item_completed" ? asObject(payload.item) : payload;
}

export function lastUsage({ info }: Json): Json {
  return asObject(asObject(info).last_token_usage);
}
