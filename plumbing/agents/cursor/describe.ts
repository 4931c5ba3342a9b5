import { asObject, asObjects, asString, isObject, type Json } from "../../jsonl/json.ts";
import type { Description, Role } from "../../model/session.ts";
import type { Origin } from "../shared/origin.ts";
import { timeOf, USER } from "./bubble.ts";

/** What pare keeps about a chat, as the field `pare` of the first line. A line of its own would be a bubble to excise. */
export interface Mark extends Origin {
  readonly id?: string;
  readonly title?: string;
  readonly cwd?: string;
  readonly model?: string;
  readonly subagent?: boolean;
}

export interface Facts {
  /** The line has a `Mark`. */
  readonly marked: boolean;
}

const [MARKED, UNMARKED] = [{ marked: true }, { marked: false }];

export function recognises({ type, role, message, composerId, bubble }: Json): boolean {
  if (composerId !== undefined) return isObject(bubble);
  return type === undefined && (role === "user" || role === "assistant") && "content" in asObject(message);
}

export function describe(record: Json): Description<Facts> {
  const { bubbleId, timestamp, createdAt } = asObject(record.bubble), role = roleOf(record);
  return {
    type: asString(record.type) ?? (role === "system" ? "unknown" : role),
    role,
    id: asString(bubbleId) ?? null,
    parentId: null,
    timestamp: timeOf(timestamp ?? createdAt) ?? null,
    response: null,
    fixed: false,
    facts: "pare" in record ? MARKED : UNMARKED,
  };
}

function roleOf({ role, bubble }: Json): Role {
  if (!isObject(bubble)) return role === "user" || role === "assistant" ? role : "system";
  const { type, text, toolFormers, toolFormerData, toolResults } = bubble;
  const calls = asObjects(toolFormers).length > 0 || isObject(toolFormerData);
  if (asObjects(toolResults).length && !calls && !asString(text)?.trim()) return "tool";
  return type === USER ? "user" : "assistant";
}
