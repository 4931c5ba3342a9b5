import { asObject, asObjects, asString, isObject, type Json } from "../../jsonl/json.ts";
import { basename } from "../../storage/paths.ts";
import { UUIDS } from "../shared/ids.ts";
import { fillFields, lackingField, type Shape } from "../shared/required_fields.ts";
import type { LineKind } from "./kinds.ts";

/** What an event may be given in place of what it lacks. */
export interface Fillers {
  readonly id: string;
  readonly time: string;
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

/** Gives an event all that `missingField` asks for, apart from its parent. */
export function fillIn(record: Json, { id, time }: Fillers): void {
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
