import { asObjects, asString, isObject, type Json } from "../../jsonl/json.ts";
import type { FaultCode } from "../../model/fault.ts";

/** The fields of content blocks. The client sends any other too, and the API refuses it. */
const FIELDS = new Set([
  ...["type", "cache_control", "text", "citations", "thinking", "signature", "data", "source", "title", "context"],
  ...["id", "name", "input", "caller", "server_name", "tool_use_id", "content", "is_error", "tool_name"],
  ...["toolset_name", "transformations"],
]);

/** The types of block that the API takes and pare leaves alone. */
const OTHER_TYPES = new Set<unknown>(["search_result", "container_upload", "compaction", "fallback", "tool_reference"]);

/** A block, and those inside it if it is a result of the client's. */
function withInner(node: Json): Json[] {
  return node.type === "tool_result" && Array.isArray(node.content) ? [node, ...asObjects(node.content)] : [node];
}

export function fieldFlaw(node: Json): FaultCode | undefined {
  for (const block of withInner(node)) for (const field in block) if (!FIELDS.has(field)) return "unknown-field";
}

export function removeUnknownFields(node: Json): void {
  for (const block of withInner(node)) for (const field in block) if (!FIELDS.has(field)) delete block[field];
}

export function typeFlaw({ type }: Json): FaultCode | undefined {
  return OTHER_TYPES.has(type) ? undefined : "unknown-block";
}

export function callFlaw(node: Json): FaultCode | undefined {
  // Other providers give their own tools' calls this type too.
  if (node.type === "server_tool_use" && !/^srvtoolu_\w+$/.test(asString(node.id) ?? "")) return "server-tool";
  return isObject(node.input) ? fieldFlaw(node) : "bad-arguments";
}
