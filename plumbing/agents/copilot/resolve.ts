import { asObject, asString, type Json } from "../../jsonl/json.ts";
import { readRecord } from "../../model/bodies.ts";
import { imagesIn, isSkillReference } from "./held.ts";
import type { CopilotSession } from "./link.ts";

/** The record with the bytes of its images, or with its skill's text. */
export function resolve(session: CopilotSession, record: Json): Json {
  for (const image of imagesIn(asObject(record.data))) image.data ??= heldData(session, image.assetId).data;
  return withSkillText(session, record);
}

/** A reference to a skill as the event that holds the text itself. Any other record stays as it is. */
export function withSkillText(session: CopilotSession, record: Json): Json {
  if (!isSkillReference(record.type)) return record;
  const { contentId, contentLength: _, prefix, suffix, ...data } = asObject(record.data);
  const content = [prefix, heldData(session, contentId).content, suffix].map((text) => asString(text) ?? "").join("");
  return { ...record, type: String(record.type).replace(/_ref$/, ""), data: { ...data, content } };
}

export function changedHashes({ links }: CopilotSession, { messages }: CopilotSession): Map<string, string> {
  const changed = new Map<string, string>();
  for (const [name, { index }] of links.holders) {
    const now = messages[index].facts.holds?.name;
    if (now !== undefined && now !== name) changed.set(name, now);
  }
  return changed;
}

function heldData(session: CopilotSession, name: unknown): Json {
  const holder = session.links.holders.get(asString(name) ?? "");
  return asObject(holder && readRecord(session, holder).data);
}
