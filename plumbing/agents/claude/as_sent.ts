import { asObject, asString } from "../../jsonl/json.ts";
import type { Part } from "../../model/block.ts";
import { readRecord } from "../../model/bodies.ts";
import type { ClaudeMessage } from "./describe.ts";
import type { ClaudeSession } from "./link.ts";
import type { ClaudePart } from "./parts.ts";

/** The part of a slash command has what was typed. The model gets the tags in which the client recorded that. */
export function asSent(session: ClaudeSession, message: ClaudeMessage, parts: readonly Part[]): Part[] {
  return parts.map((part) => {
    if (!part.command) return part;
    const recorded = (part as ClaudePart).node?.text ?? asObject(readRecord(session, message).message).content;
    return { ...part, text: asString(recorded) ?? part.text };
  });
}
