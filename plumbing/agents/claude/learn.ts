import { asNumber, asObject, asString, type Json } from "../../jsonl/json.ts";
import type { Listing } from "../../model/listing.ts";
import type { About } from "../../model/session.ts";
import { learnOrigin } from "../shared/origin.ts";
import { SYNTHETIC } from "./compose.ts";
import { request } from "./wrappers.ts";

export const listing: Listing = {
  labels: ["custom-title", "ai-title", "relocated"],
  request,
  traffic:
    /"role":"assistant"|"(?:tool_result|tool_use_id)"|"attachment":\{"type":"(?!queued_command)|"type":"(?:progress|system|file-history-|queue-operation|last-prompt|api-request|call-started|summary|mode|permission-mode)|"isMeta":true|"content":"<(?:local-command|task-notification|bash-std)/,
  silent:
    /"tool_use_id"|"content":\[\{"type":"tool_use"|"attachment":\{"type":"(?!queued_command)|"type":"(?:progress|file-history-|queue-operation|last-prompt|api-request|call-started)/,
  branchAlone,
};

/** Lines of thinking have a third of the bytes that `silent` leaves. An SDK may put more blocks after it. */
function branchAlone(line: string): string | undefined {
  const isThinking = line.slice(0, 1000).includes('"content":[{"type":"thinking"') && !line.includes("},{");
  return isThinking ? /"gitBranch":"((?:[^"\\]|\\.)*)"/.exec(line)?.[1] : undefined;
}

export function learn(record: Json, about: About): void {
  switch (record.type) {
    case "custom-title":
      about.title = asString(record.customTitle) ?? about.title;
      return;
    case "ai-title":
      about.autoTitle = asString(record.aiTitle) ?? about.autoTitle;
      return;
    case "relocated":
      about.movedTo = asString(record.relocatedCwd) || about.movedTo;
      about.lastCwd = about.movedTo ?? about.lastCwd;
      return;
    case "cc-session-fork":
      return learnOrigin(record, about);
    case "system":
      if (record.subtype === "compact_boundary") about.usage = undefined;
      break;
    case "assistant":
      if (record.isSidechain !== true || about.subagent) learnResponse(asObject(record.message), about);
  }
  if (typeof record.uuid !== "string") return;
  about.recordedId ??= asString(record.sessionId);
  about.subagent = record.isSidechain === true && about.subagent !== false;
  if (record.isSidechain !== true || about.subagent) about.lastCwd = asString(record.cwd) ?? about.lastCwd;
  if (about.cwd !== undefined) return;
  about.cwd = asString(record.cwd);
  about.branch = asString(record.gitBranch) || undefined;
}

function learnResponse({ model, usage }: Json, about: About): void {
  if (model === SYNTHETIC) return;
  const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens } = asObject(usage);
  about.model = asString(model) ?? about.model;
  const cached = (asNumber(cache_creation_input_tokens) ?? 0) + (asNumber(cache_read_input_tokens) ?? 0);
  const sent = (asNumber(input_tokens) ?? 0) + cached;
  if (sent) about.usage = sent;
}
