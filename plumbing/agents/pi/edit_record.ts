import { asString, type Json, parseObject } from "../../jsonl/json.ts";
import { MISSING_OPENING, MISSING_RESULT } from "../../model/note.ts";
import type { Change, Correction } from "../../model/plan.ts";
import { argumentsObject } from "../shared/call_input.ts";
import { textNode } from "./compose.ts";
import { bodyOf, commandLine, nodesOf, parts, type PiPart, SKILL_PROMPT, usesItemIds } from "./parts.ts";
import { fillIn } from "./required.ts";

/** Fields that hold a message's text a second time, or say that there is more of it. */
const COPIES = ["details", "nestedCalls", "fullOutputPath"];

/** Applies a change's stubs, removals and mends to an entry. Returns the calls that got new ids, by their old ids. */
export function editRecord(record: Json, change: Change): Map<string, string> {
  const body = bodyOf(record), renamed = new Map<string, string>();
  const nodes = nodesOf(body.content);
  if ("content" in body) body.content = nodes;
  if (change.fixes.includes("missing-field")) fillIn(record);
  const { blocks, fixes } = change, all = parts(record), texts = new Map(blocks);
  for (const [at, part] of all.entries()) mend(body, part, fixes, change.corrections?.get(at));
  if (all[0]?.flaw === "empty-error" && fixes.includes("empty-error") && !texts.has(0)) texts.set(0, MISSING_RESULT);
  if (!texts.size) return renamed;
  for (const field of COPIES) delete body[field];
  const content: Json[] = [];
  let lostReasoning = false;
  for (const [at, part] of all.entries()) {
    const text = texts.get(at), { node } = part;
    if (part.kind === "thinking") lostReasoning = text === null && usesItemIds(body);
    if (!node) content.push(...editWhole(body, part, text));
    else if (node === all[at + 1]?.node) content.push(...editSkill(node, text, texts.get(at + 1)));
    else if (node === all[at - 1]?.node || text === null) continue;
    else if (text !== undefined) content.push(textNode(text));
    else content.push(lostReasoning ? withoutItemId(node, renamed) : node);
  }
  // A result whose only image went must still say something.
  if ("content" in body || content.length) body.content = content.length ? content : [textNode(MISSING_RESULT)];
  return renamed;
}

function mend(body: Json, { kind, node, flaw }: PiPart, fixes: Change["fixes"], correction: Correction = {}): void {
  const { callId, tool, mediaType } = correction;
  if (kind === "result" && callId !== undefined) body.toolCallId = callId;
  if (!node) return;
  if (kind === "call" && callId !== undefined) node.id = callId;
  if (tool !== undefined) node.name = tool;
  if (mediaType !== undefined) node.mimeType = mediaType;
  if (flaw === "bad-arguments" && fixes.includes(flaw)) node.arguments = argumentsObject(node.arguments);
}

/** Edits a part that has no block of its own, and returns the blocks that stand for it. */
function editWhole(body: Json, { kind, use }: PiPart, text: string | null | undefined): Json[] {
  if (text === undefined) return nodesOf(body.content).filter(({ type }) => type !== "image");
  if (kind === "result") return [textNode(text ?? MISSING_RESULT)];
  if (use === "summary") body.summary = text ?? MISSING_OPENING;
  else if (body.role === "bashExecution" && text !== null) {
    const command = commandLine(body);
    Object.assign(body, { output: text.startsWith(command) ? text.slice(command.length) : text, truncated: false });
  }
  return [];
}

function editSkill(node: Json, skill: string | null | undefined, prompt: string | null | undefined): Json[] {
  if (skill === undefined && prompt === undefined) return [node];
  const [, whole, name, request = ""] = SKILL_PROMPT.exec(String(node.text))!;
  const typed = prompt === null ? null : `/skill:${name} ${request}`.trim();
  return [skill === undefined ? whole : skill, typed].filter((text) => text !== null).map(textNode);
}

/** The Responses API refuses an item that comes with its id and without the reasoning that led to it. */
function withoutItemId(node: Json, renamed: Map<string, string>): Json {
  const { textSignature, ...rest } = node, id = asString(node.id);
  if (id?.includes("|")) {
    const [callId] = id.split("|");
    rest.id = callId;
    renamed.set(id, callId);
  }
  // The signature also says whether the text is commentary or the final answer.
  const phase = parseObject(asString(textSignature) ?? "")?.phase;
  return phase === undefined ? rest : { ...rest, textSignature: JSON.stringify({ v: 1, id: "", phase }) };
}

export function withoutThinking(record: Json): Json {
  const content = parts(record).filter(({ use }) => use !== "bound").map(({ node }) => node);
  // Pi skips a response that was aborted, and the API would refuse an empty one.
  return { ...record, message: { ...bodyOf(record), content, ...content.length ? {} : { stopReason: "aborted" } } };
}
