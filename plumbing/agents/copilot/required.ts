import { asObject, asObjects, isObject, type Json } from "../../jsonl/json.ts";
import { UUIDS } from "../shared/ids.ts";
import type { LineKind } from "./kinds.ts";

/** What an event may be given in place of what it lacks. */
export interface Fillers {
  readonly id: string;
  readonly time: string;
}

const TIME = /^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)$/;

export const isUuid = (value: unknown): boolean => typeof value === "string" && UUIDS.parse(value) !== undefined;
export const isTime = (value: unknown): boolean => typeof value === "string" && TIME.test(value);

/** The members of `data` that must be text. */
const TEXTS = new Map<unknown, readonly string[]>([
  ["user.message", ["content"]],
  ["assistant.message", ["messageId", "content"]],
]);

/** The first field for whose lack the client would refuse the whole session. It passes over types that it does not know. */
export function missingField(record: Json, kind: LineKind): string | undefined {
  if (kind === "other") return undefined;
  if (!isUuid(record.id)) return "id";
  if (!isTime(record.timestamp)) return "timestamp";
  if (record.parentId !== null && !isUuid(record.parentId)) return "parentId";
  if (!isObject(record.data)) return "data";
  const { data } = record;
  if (record.type === "tool.execution_complete" && typeof data.success !== "boolean") return "success";
  if (asObjects(data.toolRequests).some(({ name }) => typeof name !== "string")) return "tool name";
  return TEXTS.get(record.type)?.find((name) => typeof data[name] !== "string");
}

/** Gives an event all that `missingField` asks for, apart from its parent. */
export function fillIn(record: Json, { id, time }: Fillers): void {
  if (!isUuid(record.id)) record.id = id;
  if (!isTime(record.timestamp)) record.timestamp = time;
  const data = record.data = { ...asObject(record.data) } as Json;
  if (record.type === "tool.execution_complete" && typeof data.success !== "boolean") data.success = !data.error;
  for (const request of asObjects(data.toolRequests)) if (typeof request.name !== "string") request.name = "unknown";
  for (const name of TEXTS.get(record.type) ?? []) {
    if (typeof data[name] !== "string") data[name] = name === "messageId" ? id : "";
  }
}
