import { asObject } from "../../jsonl/json.ts";
import type { Part } from "../../model/block.ts";
import { readRecord } from "../../model/bodies.ts";
import type { Message } from "../../model/session.ts";
import type { CopilotSession } from "./link.ts";
import { sentText } from "./parts.ts";

/** The client adds the time and its reminders to a prompt, except where a compaction repeats it. */
export function asSent(session: CopilotSession, message: Message, parts: readonly Part[]): readonly Part[] {
  if (message.type !== "user.message" || !parts[0]?.text || !message.blocks[0].opaqueTokens) return parts;
  const text = sentText(asObject(readRecord(session, message).data));
  return [{ ...parts[0], text }, ...parts.slice(1).filter(({ kind }) => kind === "image")];
}
