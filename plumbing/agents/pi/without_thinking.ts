import type { Json } from "../../jsonl/json.ts";
import { bodyOf, parts } from "./parts.ts";

export function withoutThinking(record: Json): Json {
  const content = parts(record).filter(({ use }) => use !== "bound").map(({ node }) => node);
  // Pi skips a response that was aborted, and the API would refuse an empty one.
  return { ...record, message: { ...bodyOf(record), content, ...content.length ? {} : { stopReason: "aborted" } } };
}
