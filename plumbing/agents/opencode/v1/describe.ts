import { asObject, asObjects, asString, type Json } from "../../../jsonl/json.ts";
import type { About, Description, Role } from "../../../model/session.ts";
import { type Facts, learnResponse, type LineKind, outputFilesIn, refusalOf, timestampOf } from "../common/describe.ts";

/** What is sent before the call that stands for a `!` command. */
const SHELL_OPENING = "The following tool was executed by the user";

const ROLE_OF_KIND = new Map<LineKind, Role>([["prompt", "user"], ["response", "assistant"], ["skipped", "assistant"]]);

export function describe(record: Json): Description<Facts> {
  const info = asObject(record.info), kind = kindOf(record);
  const keeps = kind === "compaction" ? asString(compactionOf(record)!.tail_start_id) || undefined : undefined;
  return {
    type: asString(info.role) ?? "unknown",
    role: ROLE_OF_KIND.get(kind) ?? "system",
    id: asString(info.id) ?? null,
    // `parentID` names a step's prompt, and plays no part in the order.
    parentId: null,
    timestamp: timestampOf(info),
    response: null,
    fixed: kind === "compaction" || kind === "summary",
    facts: {
      kind,
      version: 1,
      keeps,
      answers: kind === "summary" ? asString(info.parentID) : undefined,
      refusal: kind === "skipped" ? refusalOf(asObject(asObject(info.error).data)) : undefined,
      outputFiles: outputFilesIn(record.parts),
    },
  };
}

export function compactionOf({ parts }: Json): Json | undefined {
  return asObjects(parts).find(({ type }) => type === "compaction");
}

export function kindOf(record: Json): LineKind {
  const { role, error, summary, finish } = asObject(record.info), nodes = asObjects(record.parts);
  if (role === "user") return compactionOf(record) ? "compaction" : nodes.some(startsTurn) ? "prompt" : "aside";
  if (role !== "assistant") return "other";
  if (error === undefined) return summary === true && finish ? "summary" : "response";
  // Of the steps that failed, only one that the user stopped is sent.
  const hasContent = nodes.some(({ type }) => type !== "step-start" && type !== "reasoning");
  return asObject(error).name === "MessageAbortedError" && hasContent ? "response" : "skipped";
}

function startsTurn({ type, synthetic, text }: Json): boolean {
  return type === "text" ? synthetic !== true || text === SHELL_OPENING : type === "file" || type === "subtask";
}

export function learn(record: Json, about: About): void {
  const kind = kindOf(record), { modelID, tokens } = asObject(record.info);
  if (kind === "summary") about.usage = undefined;
  if (kind === "response") learnResponse(modelID, tokens, about);
}
