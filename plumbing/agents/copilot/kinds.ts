import { asObject, asString, type Json } from "../../jsonl/json.ts";

/** What an event is to the client. */
export type EventKind =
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

const KIND_OF_TYPE = new Map<string, EventKind>([
  ["session.start", "header"],
  ["assistant.message", "response"],
  ["assistant.turn_start", "step-start"],
  ["assistant.turn_end", "step-end"],
  ["assistant.reasoning", "log"],
  ["hook.start", "hook"],
  ["hook.end", "hook"],
  ["tool.execution_start", "trace"],
  ["tool.user_requested", "trace"],
  ["external_tool.requested", "trace"],
  ["human_response.recorded", "trace"],
  ["subagent.started", "trace"],
  ["subagent.completed", "trace"],
  ["subagent.failed", "trace"],
  ["subagent.selected", "setting"],
  ["subagent.deselected", "setting"],
  ["system.message", "system-prompt"],
  ["system.notification", "aside"],
  ["skill.context_delivered", "aside"],
  ["skill.context_delivered_ref", "aside"],
  ["skill.invoked", "skill"],
  ["skill.invoked_ref", "skill"],
  ["session.binary_asset", "asset"],
  ["session.compaction_start", "compaction-start"],
  ["session.context_cleared", "cleared"],
  ["session.model_change", "setting"],
  ["session.mode_changed", "setting"],
  ["session.permissions_changed", "setting"],
  ["session.context_changed", "setting"],
  ["session.completion_receipt", "log"],
  ["session.usage_record", "remark"],
  ["session.task_complete", "remark"],
  ["session.error", "remark"],
  ["session.warning", "remark"],
  ["abort", "remark"],
]);

const LOG_TYPE = /^(?:model|permission)\./;
/** The sources of a `user.message` that a person wrote. */
const TYPED = /^(?:user$|command-|schedule-)/;

export function kindOf(record: Json): EventKind {
  const type = asString(record.type) ?? "", data = asObject(record.data);
  if (LOG_TYPE.test(type)) return "log";
  const kind = KIND_OF_TYPE.get(type);
  // Older clients mark a subagent's events by the call alone.
  const isSubagent = typeof record.agentId === "string" || typeof data.parentToolCallId === "string";
  if (isSubagent && kind !== "asset" && kind !== "skill") return "subagent";
  return kind ?? kindByContent(type, data);
}

function kindByContent(type: string, data: Json): EventKind {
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
