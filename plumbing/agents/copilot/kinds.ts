import { asObject, asString, type Json } from "../../jsonl/json.ts";
import { nameTable } from "../shared/name_table.ts";

/** What an event is to the client. */
export type LineKind =
  | "header"
  | "prompt"
  | "aside" // sent as the user's text, and not typed: a skill, a notification, a note, or a `!` command's output
  | "response"
  | "result"
  | "compaction-start"
  | "compaction"
  | "cleared" // nothing before it is sent
  | "skill" // holds a skill's text, which later events name by its hash
  | "asset" // holds an image's bytes, which later events name by their hash
  | "step-start"
  | "step-end"
  | "remark" // shown or counted for one step, and never sent
  | "trace" // repeats one call or its result
  | "subagent" // any event of a subagent
  | "hook" // repeats a prompt, a call or a result of its turn
  | "log" // may repeat any text of the session, or count its turns, and is not needed to resume
  | "system-prompt" // built afresh on each resume
  | "setting"
  | "other";

const KIND_OF_TYPE = nameTable<LineKind>({
  header: ["session.start"],
  response: ["assistant.message"],
  "step-start": ["assistant.turn_start"],
  "step-end": ["assistant.turn_end"],
  log: ["assistant.reasoning", "session.completion_receipt"],
  hook: ["hook.start", "hook.end"],
  trace: [
    "tool.execution_start",
    "tool.user_requested",
    "external_tool.requested",
    "human_response.recorded",
    "subagent.started",
    "subagent.completed",
    "subagent.failed",
  ],
  setting: [
    "subagent.selected",
    "subagent.deselected",
    "session.model_change",
    "session.mode_changed",
    "session.permissions_changed",
    "session.context_changed",
  ],
  "system-prompt": ["system.message"],
  aside: ["system.notification", "skill.context_delivered", "skill.context_delivered_ref"],
  skill: ["skill.invoked", "skill.invoked_ref"],
  asset: ["session.binary_asset"],
  "compaction-start": ["session.compaction_start"],
  cleared: ["session.context_cleared"],
  remark: ["session.usage_record", "session.task_complete", "session.error", "session.warning", "abort"],
});

const LOG_TYPE = /^(?:model|permission)\./;
/** The sources of a `user.message` that a person wrote. */
const TYPED = /^(?:user$|command-|schedule-)/;

export function kindOf(record: Json): LineKind {
  const type = asString(record.type) ?? "", data = asObject(record.data);
  if (LOG_TYPE.test(type)) return "log";
  const kind = KIND_OF_TYPE.get(type);
  // Older clients mark a subagent's events by the call alone.
  const isSubagent = typeof record.agentId === "string" || typeof data.parentToolCallId === "string";
  if (isSubagent && kind !== "asset" && kind !== "skill") return "subagent";
  return kind ?? kindByContent(type, data);
}

function kindByContent(type: string, data: Json): LineKind {
  switch (type) {
    case "user.message":
      return TYPED.test(asString(data.source) ?? "user") && data.isAutopilotContinuation !== true ? "prompt" : "aside";
    case "tool.execution_complete":
      return data.isUserRequested === true ? "aside" : "result";
    case "session.compaction_complete":
      return data.success === true && typeof data.summaryContent === "string" ? "compaction" : "other";
    case "session.mode_notice_delivered":
      return typeof data.content === "string" ? "aside" : "other";
    case "session.info":
      // The notice of the client's own fork quotes the first prompt.
      return data.infoType === "fork" ? "log" : "other";
    default:
      return "other";
  }
}
