// The client writes an image's bytes and a skill's text once, and names them by their hash from then on.
import { asObject, asObjects, asString, type Json } from "../../jsonl/json.ts";
import type { Block, Part } from "../../model/block.ts";
import { readRecord } from "../../model/bodies.ts";
import { toBlock } from "../../model/to_block.ts";
import type { CopilotMessage, Facts } from "./describe.ts";
import type { CopilotSession } from "./link.ts";

/** The images that came with a prompt or a result. */
export function imagesIn({ attachments, result }: Json): Json[] {
  const nodes = attachments ?? asObject(result).binaryResultsForLlm;
  return asObjects(nodes).filter(({ assetId, data }) => typeof (assetId ?? data) === "string");
}

export function imageOf({ mimeType, data }: Json): Part["image"] {
  if (typeof data !== "string") return undefined;
  return { mediaType: asString(mimeType) ?? "", base64: data, document: mimeType === "application/pdf" };
}

export function isSkillReference(type: unknown): boolean {
  return type === "skill.invoked_ref" || type === "skill.context_delivered_ref";
}

export function heldBy(record: Json): Facts["holds"] {
  const data = asObject(record.data);
  if (record.type === "session.binary_asset") {
    const block = toBlock({ kind: "image", text: "", image: imageOf(data) }, false);
    return { name: asString(data.assetId) ?? "", block };
  }
  if (record.type !== "skill.invoked" && record.type !== "skill.context_delivered") return undefined;
  const text = asString(data.content) ?? "";
  // An import would load the module at the start of every command.
  const hash = process.getBuiltinModule("node:crypto").createHash("sha256").update(text).digest("hex");
  return { name: `sha256:${hash}`, block: toBlock({ kind: "injected", text }, false) };
}

export function namesIn(record: Json): Facts["names"] {
  const data = asObject(record.data);
  if (isSkillReference(record.type)) return [asString(data.contentId) ?? ""];
  if (!data.attachments && !data.result) return undefined;
  const images = imagesIn(data);
  return images.length ? images.map(({ assetId }) => asString(assetId)) : undefined;
}

/** An event's blocks, with the size of what it only names. */
export function sizedBlocks(event: CopilotMessage, holders: ReadonlyMap<string, CopilotMessage>): Block[] {
  const held = event.facts.names!.map((name) => holders.get(name ?? "")?.facts.holds?.block);
  if (isSkillReference(event.type)) {
    const more = held[0]?.textTokens ?? 0;
    return event.blocks.map((block) => ({ ...block, textTokens: block.textTokens + more, text: undefined }));
  }
  return event.blocks.map((block) => {
    const image = block.kind === "image" ? held.shift() : undefined;
    return image ? { ...image, callId: block.callId } as Block : block;
  });
}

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
