// The client writes an image's bytes and a skill's text once, and names them by their hash from then on.
import { asObject, asObjects, asString, type Json } from "../../jsonl/json.ts";
import type { Block, Part } from "../../model/block.ts";
import { toBlock } from "../../model/to_block.ts";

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

export function heldBy(record: Json): { name: string; block: Block } | undefined {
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

export function namesIn(record: Json): (string | undefined)[] | undefined {
  const data = asObject(record.data);
  if (isSkillReference(record.type)) return [asString(data.contentId) ?? ""];
  if (!data.attachments && !data.result) return undefined;
  const images = imagesIn(data);
  return images.length ? images.map(({ assetId }) => asString(assetId)) : undefined;
}
