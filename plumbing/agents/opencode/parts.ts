import { asNumber, asObject, asObjects, asString, isObject, type Json } from "../../jsonl/json.ts";
import type { CallUse, Part } from "../../model/block.ts";
import { isNote } from "../../model/note.ts";
import { isClaude, sealedTokens } from "../../tokens/rates.ts";
import { inputTarget, inputText } from "../shared/call_input.ts";
import { fileChanges, patchedFiles } from "../shared/file_changes.ts";
import { nameTable } from "../shared/name_table.ts";
import { isCutSignature, sealFlaw, signatureTokens } from "../shared/signature.ts";
import { kindOf, versionOf } from "./describe.ts";

/** A part, with the object that it comes from. An image in a result has the call as `node`, and itself as `file`. */
export type OpenCodePart = Part & { readonly node?: Json; readonly file?: Json };

const USE_OF_TOOL = nameTable<CallUse>({
  read: ["read"],
  search: ["list", "glob", "grep"],
  run: ["bash", "shell"],
  edit: ["edit", "multiedit", "write", "patch", "apply_patch"],
  tasks: ["todowrite"],
  delegate: ["task", "subagent"],
  load: ["skill"],
  reply: ["question"],
});

const REFUSAL_WITH_REASON = "The user rejected permission to use this specific tool call with the following feedback";

const PLAN_FILE = /opencode[\\/]plans?[\\/][^\\/]+\.md$/;
const RUNNING =
  /^<task id="([^"]+)" state="running"|(?:^The subagent is working in|^Command moved to) the background \((?:sessionID|shell ID): ([\w-]+)\)/m;
/** The tag around what a subagent or a command in the background gives at its end. */
const ENDED = /^<(?:subagent|task|shell) (?:id|sessionID)="([^"]+)" state="(?!running)/;

const FILE_HEADING = /^<path>.*<\/path>\n<type>.*<\/type>\n|^Read file .*, lines \d+-\d+\n/;
const TAG = /^<\/?(?:content|entries|subagent|shell|task|task_result|(?:bash|shell)_metadata)(?: .*)?>$/gm;
const BOOKKEEPING = /^(?:task_id: ses_|\(End of file - total |\[showing lines |Full output saved to: ).*/gm;

export function parts(record: Json): OpenCodePart[] {
  return versionOf(record) === 1 ? parts1(record) : parts2(record);
}

function parts1(record: Json): OpenCodePart[] {
  const nodes = asObjects(record.parts), { role, modelID } = asObject(record.info);
  if (role !== "assistant") return nodes.flatMap(userParts1);
  const all = responseParts1(nodes, modelID), kind = kindOf(record);
  if (kind === "summary") return all.map((part) => part.kind === "answer" ? summaryPart(part) : part);
  return kind === "skipped" ? unsent(all) : all;
}

function summaryPart({ text, node }: OpenCodePart): OpenCodePart {
  return { kind: "injected", use: "summary", text, node };
}

function userParts1(node: Json): OpenCodePart[] {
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

function responseParts1(nodes: readonly Json[], model: unknown): OpenCodePart[] {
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
  return said.concat(nodes.filter(hasResult).flatMap(outputParts1));
}

function outputParts1(node: Json): OpenCodePart[] {
  const { output, error, metadata, attachments, time } = asObject(node.state);
  const partial = asObject(metadata).interrupted === true ? asObject(metadata).output : undefined;
  const outputs = [
    resultPart(node, node.callID, asString(output ?? partial ?? error) ?? ""),
    ...asObjects(attachments).map((file) => mediaPart(file.mime, file.url, node, node.callID, file)),
  ];
  // The client has pruned it: it stays on disk, and a placeholder is sent.
  return asObject(time).compacted ? unsent(outputs) : outputs;
}

function parts2(record: Json): OpenCodePart[] {
  const text = asString(record.text) ?? "", metadata = asObject(record.metadata);
  switch (record.type) {
    case "user":
      return [
        ...asObjects(record.skills).flatMap(skillParts),
        ...speechParts("prompt", text),
        ...asObjects(record.files).map(attachmentPart),
      ];
    case "assistant":
      return kindOf(record) === "unfinished" ? unsent(responseParts2(record)) : responseParts2(record);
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

function shellPart({ command, output }: Json): OpenCodePart {
  const text = asString(asObject(output).output) ?? "";
  return { kind: "injected", use: "output", target: asString(command), text };
}

function attachmentPart(node: Json): OpenCodePart {
  if (node.mime !== "text/plain" && node.mime !== "application/x-directory") {
    return mediaPart(node.mime, node.data, node);
  }
  if (!node.data) return { kind: "injected", text: asString(node.description) ?? "", node };
  const text = Buffer.from(asString(node.data) ?? "", "base64").toString();
  return { kind: "injected", use: "snapshot", target: asString(node.name), text, node };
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

function responseParts2({ content, model, error }: Json): OpenCodePart[] {
  const nodes = asObjects(content);
  const said = nodes.flatMap((node): OpenCodePart[] => {
    if (node.type === "tool") return [callPart(node, node.id, node.name)];
    if (node.type !== "reasoning") return speechParts("answer", node.text, node);
    const thinking = [thinkingPart(node, asObject(node.native), asObject(model).id)];
    return error === undefined ? thinking : unsent(thinking);
  });
  return said.concat(nodes.filter(hasResult).flatMap(outputParts2));
}

function outputParts2(node: Json): OpenCodePart[] {
  const { content, error } = asObject(node.state), items = asObjects(content);
  const texts = [asObject(error).message, ...items.map(({ text }) => text)].filter((text) => typeof text === "string");
  const files = items.filter(({ type }) => type === "file");
  return [
    resultPart(node, node.id, texts.join("\n")),
    ...files.map((file) => mediaPart(file.mime, file.uri, node, node.id, file)),
  ];
}

function callPart(node: Json, callId: unknown, name: unknown): OpenCodePart {
  const { input } = asObject(node.state), { filePath, patchText, description } = asObject(input);
  const tool = asString(name) ?? "", [patched, ...others] = patchedFiles(asString(patchText) ?? "");
  const target = asString(filePath) ?? patched ?? inputTarget(input);
  let use = USE_OF_TOOL.get(tool);
  if (use === "edit" && !others.length && PLAN_FILE.test(target ?? "")) use = "draft";
  return {
    kind: "call",
    use,
    callId: asString(callId),
    tool,
    target,
    otherTargets: others.length ? others : undefined,
    caption: asString(description),
    text: inputText(input),
    // The input of a call that is still arriving may be text.
    flaw: isObject(input) || !hasResult(node) ? undefined : "bad-arguments",
    changes: use === "edit" || use === "draft" ? () => fileChanges(input) : undefined,
    node,
  };
}

/** A command that exits with an error still counts as completed. */
function resultPart(node: Json, callId: unknown, text: string): OpenCodePart {
  const { status, metadata } = asObject(node.state), isError = status === "error";
  const exit = asNumber(asObject(metadata).exit), [, tagged, told] = RUNNING.exec(text.slice(0, 200)) ?? [];
  return {
    kind: "result",
    use: isError && text.includes(REFUSAL_WITH_REASON) ? "reply" : undefined,
    callId: asString(callId),
    task: tagged ?? told,
    failed: isError || (exit === undefined ? undefined : exit !== 0),
    text,
    node,
  };
}

function hasResult({ state }: Json): boolean {
  const { status } = asObject(state);
  return status === "completed" || status === "error";
}

/** The client leaves out a text that is empty. */
function speechParts(kind: "prompt" | "answer", text: unknown, node?: Json): OpenCodePart[] {
  if (typeof text !== "string" || !text) return [];
  return [{ kind, text, flaw: /\S/.test(text) ? undefined : "empty-content", node }];
}

/** `seal` is what the provider returned with the thinking. */
function thinkingPart(node: Json, seal: Json, model: unknown): OpenCodePart {
  const text = asString(node.text) ?? "", encrypted = asString(seal.reasoningEncryptedContent);
  // The text is only a summary of what is encrypted.
  if (encrypted) {
    return {
      kind: "thinking",
      text,
      unsent: true,
      opaqueTokens: sealedTokens(encrypted),
      flaw: sealFlaw(encrypted),
      node,
    };
  }
  if (!isClaude(asString(model) ?? "")) return { kind: "thinking", text, node };
  const signature = asString(seal.signature), hidden = text ? "" : signature ?? asString(seal.redactedData) ?? "";
  const opaqueTokens = signatureTokens(hidden);
  const flaw = signature !== undefined && isCutSignature(signature) ? "bad-signature" : undefined;
  return { kind: "thinking", use: "bound", text, opaqueTokens, flaw, node };
}

/** An image or a document, from its base64 or its data URL. */
function mediaPart(mime: unknown, data: unknown, node: Json, callId?: unknown, file?: Json): OpenCodePart {
  const base64 = asString(data)?.replace(/^data:[^,]*,/, "") ?? "", mediaType = asString(mime) ?? "";
  const image = { mediaType, base64, document: !mediaType.startsWith("image/") };
  return { kind: "image", callId: asString(callId), text: "", image, node, file };
}

/** Text that the client, or pare, added as the user's. */
function syntheticPart(text: string, node?: Json): OpenCodePart {
  if (isNote(text)) return { kind: "injected", use: "note", text, node };
  const task = ENDED.exec(text)?.[1];
  if (/^<(subagent|task) /.test(text)) return { kind: "injected", use: "report", task, text, node };
  if (text.startsWith("<shell ")) return { kind: "injected", use: "output", task, text, node };
  if (text.startsWith("<system-reminder>")) return { kind: "injected", use: "reminder", series: "mode", text, node };
  const target = /^<path>(.*)<\/path>/.exec(text)?.[1];
  return { kind: "injected", use: target === undefined ? undefined : "snapshot", target, text, node };
}

/** The parts of a message that the client shows and never sends. */
function unsent(parts: readonly OpenCodePart[]): OpenCodePart[] {
  return parts.map((part) => ({ ...part, unsent: true, opaqueTokens: 0, flaw: undefined }));
}

/** A tool's own output, or a subagent's own words. */
export function unwrap(text: string): string {
  return text.replace(FILE_HEADING, "").replace(TAG, "").replace(BOOKKEEPING, "");
}
