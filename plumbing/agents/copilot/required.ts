import { asObject, asObjects, asString, isObject, type Json } from "../../jsonl/json.ts";
import { basename } from "../../storage/paths.ts";
import { UUIDS } from "../shared/ids.ts";
import type { LineKind } from "./kinds.ts";

/**
 * The members that an object must have. Each has the value that stands in for a missing one, which also shows its type.
 * An object gives the shape of a member, and an array that of each of its elements. Those two may be absent or null.
 */
interface Shape {
  readonly [name: string]: string | number | boolean | Shape | readonly [Shape];
}

const TIME = /^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)$/;

export const isUuid = (value: unknown): boolean => typeof value === "string" && UUIDS.parse(value) !== undefined;
export const isTime = (value: unknown): boolean => typeof value === "string" && TIME.test(value);

const STEP = { turnId: "0" };
const CALL = { toolCallId: "", toolName: "unknown" };
const SUBAGENT = { toolCallId: "", agentName: "", agentDisplayName: "" };
const HOOK = { hookInvocationId: "", hookType: "" };
const CONTEXT = { cwd: "" };

/** What the client's schema requires of `data`, by the type of the event. */
const SHAPES = new Map<unknown, Shape>(Object.entries<Shape>(
  {
    "session.start": {
      sessionId: "",
      version: 1,
      producer: "pare",
      copilotVersion: "0.0.0",
      startTime: "",
      context: CONTEXT,
    },
    "session.resume": { resumeTime: "", eventCount: 0, context: CONTEXT },
    "session.context_changed": CONTEXT,
    "session.model_change": { newModel: "" },
    "session.compaction_complete": { success: false },
    "session.error": { errorType: "unknown", message: "" },
    "session.info": { infoType: "unknown", message: "" },
    "session.warning": { warningType: "unknown", message: "" },
    "session.binary_asset": { assetId: "", type: "image", mimeType: "", byteLength: 0, data: "" },
    "user.message": { content: "", attachments: [{ type: "file" }] },
    "system.message": { content: "", role: "system" },
    "system.notification": { content: "" },
    "assistant.turn_start": STEP,
    "assistant.turn_end": STEP,
    "assistant.message": { messageId: "", content: "", toolRequests: [{ toolCallId: "", name: "unknown" }] },
    "assistant.reasoning": { reasoningId: "", content: "" },
    "tool.user_requested": CALL,
    "tool.execution_start": CALL,
    "tool.execution_complete": { toolCallId: "", success: true, result: { content: "" }, error: { message: "" } },
    "hook.start": HOOK,
    "hook.end": { ...HOOK, success: true, error: { message: "" } },
    "skill.invoked": { name: "", path: "", content: "" },
    "subagent.started": { ...SUBAGENT, agentDescription: "" },
    "subagent.completed": SUBAGENT,
    "subagent.failed": { ...SUBAGENT, error: "" },
    "abort": { reason: "user_initiated" },
  },
));

const ATTACHED_PATH = { path: "", displayName: "" };
const ATTACHMENT_SHAPES = new Map<unknown, Shape>([
  ["file", ATTACHED_PATH],
  ["directory", ATTACHED_PATH],
  ["selection", { filePath: "", displayName: "", text: "" }],
  ["blob", { mimeType: "" }],
]);

/** The first field for whose lack the client would refuse the whole session. It passes over types that it does not know. */
export function missingField(record: Json, kind: LineKind): string | undefined {
  const shape = SHAPES.get(record.type), { data } = record;
  if (kind === "other" && !shape) return undefined;
  if (!isUuid(record.id)) return "id";
  if (!isTime(record.timestamp)) return "timestamp";
  if (record.parentId !== null && !isUuid(record.parentId)) return "parentId";
  if (!isObject(data)) return "data";
  for (const attachment of asObjects(data.attachments)) {
    const lacking = lackingField(attachment, ATTACHMENT_SHAPES.get(attachment.type) ?? {});
    if (lacking) return `attachments.${lacking}`;
  }
  return shape && lackingField(data, shape);
}

/** Gives an event all that `missingField` asks for, apart from its parent. `id` and `time` stand in for its own. */
export function fillIn(record: Json, id: string, time: string): void {
  if (!isUuid(record.id)) record.id = id;
  if (!isTime(record.timestamp)) record.timestamp = time;
  const data = record.data = { ...asObject(record.data) } as Json, shape = SHAPES.get(record.type) ?? {};
  // The event itself gives a better value for some.
  const known = { success: !data.error && "toolCallId" in shape, messageId: id, startTime: time, resumeTime: time };
  for (const [name, value] of Object.entries(known)) if (name in shape) data[name] ??= value;
  if (typeof data.result === "string") data.result = { content: data.result };
  if (typeof data.error === "string" && typeof shape.error === "object") data.error = { message: data.error };
  fillFields(data, shape);
  for (const attachment of asObjects(data.attachments)) {
    const path = asString(attachment.path ?? attachment.filePath);
    if (path) attachment.displayName ??= basename(path);
    fillFields(attachment, ATTACHMENT_SHAPES.get(attachment.type) ?? {});
  }
}

/** The first member that `value` lacks, as a path such as `attachments.displayName`. */
function lackingField(value: Json, shape: Shape): string | undefined {
  for (const name in shape) {
    const wanted = shape[name], member = value[name];
    if (typeof wanted !== "object") {
      if (typeof member !== typeof wanted) return name;
    } else if (member !== undefined && member !== null) {
      if (Array.isArray(member) !== Array.isArray(wanted)) return name;
      for (const inner of Array.isArray(member) ? member : [member]) {
        if (!isObject(inner)) return name;
        const lacking = lackingField(inner, innerShape(wanted));
        if (lacking) return `${name}.${lacking}`;
      }
    }
  }
}

/** Gives `value` all that `lackingField` asks for. What has the wrong type is converted where it can be. */
function fillFields(value: Json, shape: Shape): void {
  for (const [name, wanted] of Object.entries(shape)) {
    const member = value[name];
    if (typeof wanted !== "object") {
      if (typeof member === typeof wanted) continue;
      const isText = typeof wanted === "string" && member !== undefined && member !== null;
      value[name] = isText ? JSON.stringify(member) : wanted;
    } else if (member !== undefined && member !== null) {
      const objects = [member].flat().filter(isObject);
      for (const inner of objects) fillFields(inner, innerShape(wanted));
      value[name] = Array.isArray(wanted) ? objects : objects[0];
    }
  }
}

function innerShape(wanted: Shape | readonly [Shape]): Shape {
  return Array.isArray(wanted) ? wanted[0] : wanted as Shape;
}
