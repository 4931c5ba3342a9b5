import { asObject, asObjects, asString, type Json } from "../../../jsonl/json.ts";
import type { About, Description, Role } from "../../../model/session.ts";
import { type Facts, learnResponse, type LineKind, outputFilesIn, refusalOf, timestampOf } from "../common/describe.ts";

const KIND_OF_TYPE = new Map<unknown, LineKind>([
  ["user", "prompt"],
  ["synthetic", "aside"],
  ["skill", "aside"],
  ["shell", "aside"],
  ["system", "instructions"],
]);

const ROLE_OF_TYPE = new Map<unknown, Role>([["user", "user"], ["assistant", "assistant"]]);

export function describe(record: Json): Description<Facts> {
  const type = asString(record.type) ?? "unknown", kind = kindOf(record), metadata = asObject(record.metadata);
  // A compaction by the provider holds all that is sent of the earlier messages.
  const keeps = kind === "compaction" && !asObject(record.native).messages
    ? asString(metadata.keepID) || undefined
    : undefined;
  return {
    type,
    role: ROLE_OF_TYPE.get(type) ?? "system",
    id: asString(record.id) ?? null,
    parentId: null,
    timestamp: timestampOf(record),
    response: null,
    fixed: kind === "compaction" || type.endsWith("-switched"),
    facts: {
      kind,
      version: 2,
      keeps,
      shell: asString(record.shellID ?? metadata.shellID),
      refusal: kind === "skipped" && type === "assistant" ? refusalOf(asObject(record.error)) : undefined,
      outputFiles: outputFilesIn(record.content),
    },
  };
}

export function kindOf({ type, status, time, error, content }: Json): LineKind {
  if (status === "running") return "unfinished";
  if (type === "assistant" && error !== undefined && !asObjects(content).length) return "skipped";
  if (type === "assistant") return asObject(time).completed === undefined ? "unfinished" : "response";
  if (type === "compaction") return status === "completed" ? "compaction" : "skipped";
  return KIND_OF_TYPE.get(type) ?? "other";
}

export function learn(record: Json, about: About): void {
  const kind = kindOf(record);
  if (kind === "compaction") about.usage = undefined;
  if (kind === "response") learnResponse(asObject(record.model).id, record.tokens, about);
}
