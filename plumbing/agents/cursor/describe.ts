import { asObject, asObjects, asString, isObject, type Json } from "../../jsonl/json.ts";
import type { Linked } from "../../model/format.ts";
import { type About, type Description, type Message, type Role, UNREADABLE } from "../../model/session.ts";
import { learnOrigin, type Origin } from "../shared/origin.ts";
import { timestampOf, USER } from "./bubble.ts";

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
    timestamp: timestampOf(timestamp ?? createdAt) ?? null,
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

export function learn(record: Json, about: About): void {
  const mark = asObject(record.pare);
  about.id ??= asString(mark.id ?? record.composerId);
  learnOrigin(mark, about);
  about.title ??= asString(mark.title);
  about.cwd ??= asString(mark.cwd);
  about.model ??= asString(mark.model);
  about.subagent ??= mark.subagent === true || undefined;
}

/** A chat is one list. What Cursor sends of it is not known, so all of it counts as live. */
export function link(messages: readonly Message<Facts>[]): Linked<Facts, undefined> {
  let anchor: number | null = null;
  const anchors = messages.map(({ index, type, role, blocks }) => {
    if (blocks.some(({ kind }) => kind === "prompt") || (anchor === null && role === "assistant")) anchor = index;
    return type === UNREADABLE ? null : anchor;
  });
  return { thread: messages.filter(({ type }) => type !== UNREADABLE), anchors, faults: [], links: undefined };
}
