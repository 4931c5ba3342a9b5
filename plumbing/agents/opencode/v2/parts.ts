import { asObject, asObjects, asString, type Json } from "../../../jsonl/json.ts";
import { sealedTokens } from "../../../tokens/rates.ts";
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
  const text = asString(record.text) ?? "", metadata = asObject(record.metadata);
  switch (record.type) {
    case "user":
      return [
        ...asObjects(record.skills).flatMap(skillParts),
        ...speechParts("prompt", text),
        ...asObjects(record.files).map(attachmentPart),
      ];
    case "assistant":
      return kindOf(record) === "unfinished" ? unsent(responseParts(record)) : responseParts(record);
    case "synthetic":
      return [
        metadata.source === "shell" && !text.startsWith("<shell ")
          ? { kind: "injected", use: "output", text }
          : syntheticPart(text),
      ];
    case "skill":
      return [{ kind: "injected", use: "skill", target: asString(record.name), text }];
    case "system":
      return [{ kind: "injected", text }];
    case "shell":
      // What is sent for a command that ran in the background is a later message.
      return metadata.background === true ? [] : [shellPart(record)];
    case "compaction":
      return record.status === "completed" ? compactionParts(record) : [];
    default:
      return [];
  }
}

function skillParts(node: Json): OpenCodePart[] {
  const { name, text } = node;
  return typeof text === "string" ? [{ kind: "injected", use: "skill", target: asString(name), text, node }] : [];
}

function attachmentPart(node: Json): OpenCodePart {
  if (node.mime !== "text/plain" && node.mime !== "application/x-directory") {
    return mediaPart(node.mime, node.data, node);
  }
  if (!node.data) return { kind: "injected", text: asString(node.description) ?? "", node };
  const text = Buffer.from(asString(node.data) ?? "", "base64").toString();
  return { kind: "injected", use: "snapshot", target: asString(node.name), text, node };
}

function shellPart({ command, output }: Json): OpenCodePart {
  const text = asString(asObject(output).output) ?? "";
  return { kind: "injected", use: "output", target: asString(command), text };
}

function compactionParts({ summary, native, metadata }: Json): OpenCodePart[] {
  const { messages } = asObject(native), { recent } = asObject(metadata), text = asString(summary) ?? "";
  if (messages) {
    const opaqueTokens = sealedTokens(JSON.stringify(messages));
    return [{ kind: "injected", use: "summary", text, unsent: true, opaqueTokens }];
  }
  // A compaction from 1.x holds the messages that it kept as text. That is no summary: it has tool output in it.
  const kept: OpenCodePart[] = typeof recent === "string" && recent ? [{ kind: "injected", text: recent }] : [];
  return [{ kind: "injected", use: "summary", text }, ...kept];
}

function responseParts({ content, model, error }: Json): OpenCodePart[] {
  const nodes = asObjects(content);
  const said = nodes.flatMap((node): OpenCodePart[] => {
    if (node.type === "tool") return [callPart(node, node.id, node.name)];
    if (node.type !== "reasoning") return speechParts("answer", node.text, node);
    const thinking = [thinkingPart(node, asObject(node.native), asObject(model).id)];
    return error === undefined ? thinking : unsent(thinking);
  });
  return said.concat(nodes.filter(hasResult).flatMap(outputParts));
}

function outputParts(node: Json): OpenCodePart[] {
  const { content, error } = asObject(node.state), items = asObjects(content);
  const texts = [asObject(error).message, ...items.map(({ text }) => text)].filter((text) => typeof text === "string");
  const files = items.filter(({ type }) => type === "file");
  return [
    resultPart(node, node.id, texts.join("\n")),
    ...files.map((file) => mediaPart(file.mime, file.uri, node, node.id, file)),
  ];
}
