import { asNumber, asObject, asString, type Json } from "../../jsonl/json.ts";
import type { Listing } from "../../model/listing.ts";
import type { About } from "../../model/session.ts";
import { withoutWrappers } from "../../model/without_wrappers.ts";
import { learnOrigin } from "../shared/origin.ts";
import { isSkipped } from "./describe.ts";

export const listing: Listing = {
  labels: ["session_info"],
  // `pi @FILE REQUEST` puts each file before the request.
  request: (prompt) => withoutWrappers(prompt, (tag) => tag === "file"),
  traffic: /"role":"(?:assistant|toolResult|bashExecution|system)"|"type":"compaction"/,
  silent: /"role":"(?:toolResult|bashExecution|system)"/,
};

export function learn(record: Json, about: About): void {
  switch (record.type) {
    case "session":
      about.id ??= asString(record.id);
      about.cwd ??= asString(record.cwd);
      return learnOrigin(record.pare, about);
    case "session_info":
      about.title = asString(record.name)?.trim() || undefined;
      return;
    case "compaction":
    case "context_edit":
      about.usage = undefined;
      return;
    case "message":
      learnResponse(asObject(record.message), about);
  }
}

function learnResponse(message: Json, about: About): void {
  if (message.role !== "assistant" || isSkipped(message)) return;
  const { input, cacheRead, cacheWrite, totalTokens } = asObject(message.usage);
  const sent = (asNumber(input) ?? 0) + (asNumber(cacheRead) ?? 0) + (asNumber(cacheWrite) ?? 0);
  about.model = asString(message.model) ?? about.model;
  about.usage = Math.max(sent, asNumber(totalTokens) ?? 0) || about.usage;
}
