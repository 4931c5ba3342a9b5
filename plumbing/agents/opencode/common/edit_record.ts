import { asObject, type Json } from "../../../jsonl/json.ts";
import type { Change } from "../../../model/plan.ts";
import { argumentsObject } from "../../shared/call_input.ts";
import type { OpenCodePart } from "./parts.ts";

/** Gives a call or an image what a mend wants it to state. A result has no id of its own. */
export function correct({ kind, node, file, flaw }: OpenCodePart, at: number, { corrections, fixes }: Change): void {
  const { callId, tool, mediaType } = corrections?.get(at) ?? {};
  if (kind === "call" && node) {
    const [idField, nameField] = "callID" in node ? ["callID", "tool"] : ["id", "name"];
    if (callId !== undefined) node[idField] = callId;
    if (tool !== undefined) node[nameField] = tool;
    const state = asObject(node.state);
    if (flaw === "bad-arguments" && fixes.includes(flaw)) {
      node.state = { ...state, input: argumentsObject(state.input) };
    }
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
