import { asObject, type Json } from "../../../jsonl/json.ts";
import type { Correction } from "../../../model/plan.ts";
import type { OpenCodePart } from "./parts.ts";

/** Gives a call or an image what a mend wants it to state. A result has no id of its own. */
export function correct({ kind, node, file }: OpenCodePart, { callId, tool, mediaType }: Correction = {}): void {
  if (kind === "call" && node) {
    const [idField, nameField] = "callID" in node ? ["callID", "tool"] : ["id", "name"];
    if (callId !== undefined) node[idField] = callId;
    if (tool !== undefined) node[nameField] = tool;
  }
  const image = file ?? node;
  if (!image || mediaType === undefined) return;
  image.mime = mediaType;
  for (const field of ["url", "uri"]) {
    const url = image[field];
    if (typeof url === "string") image[field] = url.replace(/^data:[^;,]*/, `data:${mediaType}`);
  }
}

/** Of a result's `metadata`, which is not sent and repeats its text, what the screen needs. */
export function leanMetadata(metadata: unknown): Json {
  const { exit, sessionID, sessionId } = asObject(metadata);
  return { exit, sessionID, sessionId };
}
