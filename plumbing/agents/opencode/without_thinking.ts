import { asObjects, type Json } from "../../jsonl/json.ts";
import { versionOf } from "./facts.ts";
import { parts as v1Parts } from "./v1/parts.ts";
import { parts as v2Parts } from "./v2/parts.ts";

export function withoutThinking(record: Json): Json {
  const [field, parts] = versionOf(record) === 1 ? ["parts", v1Parts(record)] : ["content", v2Parts(record)];
  const bound = new Set(parts.filter(({ use }) => use === "bound").map(({ node }) => node));
  return { ...record, [field]: asObjects(record[field]).filter((node) => !bound.has(node)) };
}
