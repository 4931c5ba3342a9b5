import { asObject, asString, type Json } from "../../jsonl/json.ts";
import type { Block } from "../../model/block.ts";
import type { Description, Message, Role } from "../../model/session.ts";
import { refusalIn } from "../shared/faults.ts";
import { outputFileOf } from "./calls.ts";
import { heldBy, namesIn } from "./held.ts";
import { kindOf, type LineKind } from "./kinds.ts";
import { missingField } from "./required.ts";
import { type TodoChange, todoChanges } from "./todos.ts";

export interface Facts {
  readonly kind: LineKind;
  /** The call that a trace repeats, or that started a subagent. */
  readonly callId?: string;
  readonly agentId?: string;
  /** A prompt that was typed while the model worked. */
  readonly steers?: boolean;
  /** A hook that is given a prompt, and may be logged before it. */
  readonly seesPrompt?: boolean;
  /** A compaction's summary repeats its text. */
  readonly outlivesCompaction?: boolean;
  /** The image or skill that it holds for later events, and the name by which they ask for it. */
  readonly holds?: { readonly name: string; readonly block: Block };
  /** The names of the images or the skill that it takes from earlier events. An image held inline has none. */
  readonly names?: readonly (string | undefined)[];
  /** By call: what it does to the task list. */
  readonly todos?: ReadonlyMap<string, TodoChange>;
  /** What the API said when it refused the request. */
  readonly refusal?: string;
  readonly outputFile?: string;
  /** A field without which the client refuses the whole session. */
  readonly lacks?: string;
}

export type CopilotMessage = Message<Facts>;

const ROLES: Partial<Record<LineKind, Role>> = {
  prompt: "user",
  aside: "user",
  response: "assistant",
  result: "tool",
};

const FIXED = new Set<LineKind>(["header", "compaction-start", "compaction", "cleared", "setting"]);
const NOT_REPEATED = /^(?:system$|skill-|schedule-)/;

/** Other events count too, because the header may be the line that is torn. */
export function recognises({ type, data }: Json): boolean {
  return (type === "session.start" || type === "user.message" || type === "assistant.message") && data !== undefined;
}

export function describe(record: Json): Description<Facts> {
  const kind = kindOf(record);
  return {
    type: asString(record.type) ?? "unknown",
    role: ROLES[kind] ?? "system",
    id: asString(record.id) ?? null,
    parentId: asString(record.parentId) ?? null,
    timestamp: asString(record.timestamp) ?? null,
    response: null,
    fixed: FIXED.has(kind),
    facts: factsOf(record, kind),
  };
}

function factsOf(record: Json, kind: LineKind): Facts {
  const data = asObject(record.data), isUsers = record.type === "user.message" && kind !== "subagent";
  const isAboutCall = kind === "trace" || kind === "subagent" || kind === "aside";
  return {
    kind,
    callId: isAboutCall ? asString(data.parentToolCallId ?? data.toolCallId) : undefined,
    agentId: asString(record.agentId),
    steers: isUsers && data.delivery === "steering",
    seesPrompt: data.hookType === "userPromptSubmitted" || data.hookType === "sessionStart",
    outlivesCompaction: isUsers && !NOT_REPEATED.test(asString(data.source) ?? ""),
    holds: heldBy(record),
    names: namesIn(record),
    todos: kind === "response" ? todoChanges(data) : undefined,
    refusal: record.type === "session.error" && kind === "remark" ? refusalIn(asString(data.message)) : undefined,
    outputFile: kind === "result" ? outputFileOf(data) : undefined,
    lacks: missingField(record, kind),
  };
}
