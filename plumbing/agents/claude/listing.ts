import type { Listing } from "../../model/listing.ts";
import { withoutWrappers } from "../shared/wrapped_text.ts";

export const listing: Listing = {
  labels: ["custom-title", "ai-title", "relocated"],
  request,
  silent:
    /"tool_use_id"|"content":\[\{"type":"tool_use"|"attachment":\{"type":"(?!queued_command)|"type":"(?:progress|file-history-|queue-operation|last-prompt|api-request|call-started)/,
};

/** Some front ends put reminders or the editor's selection around what was typed, in one string. */
export function request(prompt: string): string {
  const typed = withoutWrappers(prompt, (tag) => tag === "system-reminder" || tag.startsWith("ide_"));
  return typed.replace(/^\s*<pasted_content\b[^>]*>\s*/, "");
}
