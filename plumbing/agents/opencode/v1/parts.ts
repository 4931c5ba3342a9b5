import { asObject, asObjects, asString, type Json } from "../../../jsonl/json.ts";
import {
  callPart,
  hasResult,
  mediaPart,
  type OpenCodePart,
  resultPart,
  speechParts,
  syntheticPart,
  thinkingPart,
  unsent,
} from "../common/parts.ts";
import { kindOf } from "./describe.ts";

export function parts(record: Json): OpenCodePart[] {
  const nodes = asObjects(record.parts), { role, modelID } = asObject(record.info);
  if (role !== "assistant") return nodes.flatMap(userParts);
  const all = responseParts(nodes, modelID), kind = kindOf(record);
  if (kind === "summary") return all.map((part) => part.kind === "answer" ? summaryPart(part) : part);
  return kind === "skipped" ? unsent(all) : all;
}

function summaryPart({ text, node }: OpenCodePart): OpenCodePart {
  return { kind: "injected", use: "summary", text, node };
}

function userParts(node: Json): OpenCodePart[] {
  const text = asString(node.text) ?? "";
  switch (node.type) {
    case "text":
      if (node.ignored === true) return [{ kind: "injected", text, unsent: true, node }];
      return node.synthetic === true ? [syntheticPart(text, node)] : speechParts("prompt", text, node);
    case "file":
      // The text of a file or a folder is in synthetic parts beside it.
      if (node.mime === "text/plain" || node.mime === "application/x-directory") return [];
      return [mediaPart(node.mime, node.url, node)];
    case "subtask":
      // It reaches the model as the input of a call.
      return [{ kind: "prompt", text: asString(node.prompt) ?? "", unsent: true, node }];
    default:
      return [];
  }
}

function responseParts(nodes: readonly Json[], model: unknown): OpenCodePart[] {
  const items = new Set<unknown>();
  const said = nodes.flatMap((node): OpenCodePart[] => {
    if (node.type === "tool") return [callPart(node, node.callID, node.tool)];
    if (node.type === "text") return speechParts("answer", node.text, node);
    if (node.type !== "reasoning") return [];
    const [seal = {}] = asObjects(Object.values(asObject(node.metadata))), thinking = [thinkingPart(node, seal, model)];
    // Each paragraph of one reasoning item is a part, and the item is sent once.
    const isRepeat = seal.itemId !== undefined && items.has(seal.itemId);
    if (seal.reasoningEncryptedContent) items.add(seal.itemId);
    return isRepeat ? unsent(thinking) : thinking;
  });
  return said.concat(nodes.filter(hasResult).flatMap(outputParts));
}

function outputParts(node: Json): OpenCodePart[] {
  const { output, error, metadata, attachments, time } = asObject(node.state);
  const partial = asObject(metadata).interrupted === true ? asObject(metadata).output : undefined;
  const outputs = [
    resultPart(node, node.callID, asString(output ?? partial ?? error) ?? ""),
    ...asObjects(attachments).map((file) => mediaPart(file.mime, file.url, node, node.callID, file)),
  ];
  // The client has pruned it: it stays on disk, and a placeholder is sent.
  return asObject(time).compacted ? unsent(outputs) : outputs;
}
