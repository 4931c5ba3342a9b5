import { asObject, asObjects, isObject, type Json } from "../../jsonl/json.ts";
import { readRecord } from "../../model/bodies.ts";
import { MISSING_RESULT } from "../../model/note.ts";
import { type Change, isChanged, isDropped, type Plan } from "../../model/plan.ts";
import { withClosingTag } from "../shared/with_closing_tag.ts";
import { type CodexMessage, type Facts, shownPart } from "./describe.ts";
import { contentList, mendArguments } from "./item_rules.ts";
import type { CodexSession } from "./link.ts";
import { type CodexPart, parts, PASSTHROUGH } from "./parts.ts";
import { isImageLabel } from "./wrappers.ts";

/** Applies stubs and removals to a record. Returns the items that went from a compaction, or lost some of their text. */
export function editRecord(record: Json, blocks: Change["blocks"]): Json[] {
  const payload = asObject(record.payload), compacted = record.type === "compacted", shortened: Json[] = [];
  for (const [at, part] of parts(record).entries()) {
    const text = blocks.get(at);
    if (text === undefined) continue;
    if (compacted && part.use === "summary") payload.message = text ?? "";
    if (part.item === payload && compacted) continue;
    if (text !== null) {
      replace(part, text);
      continue;
    }
    if (part.kind !== "image") shortened.push(part.item);
    if (!removeNode(part) && compacted) {
      removeAt(payload.replacement_history, part.item, [payload.replacement_history_metadata]);
    }
  }
  return shortened;
}

/** Applies a change's mends to a record that still has all of its blocks. */
export function mendRecord(record: Json, { fixes, corrections }: Change): void {
  for (const [at, { item, node, image, flaw }] of parts(record).entries()) {
    const { callId, tool, mediaType } = corrections?.get(at) ?? {};
    if (callId !== undefined) item.call_id = callId;
    if (tool !== undefined) item.name = tool;
    if (mediaType !== undefined && node && image) node.image_url = `data:${mediaType};base64,${image.base64}`;
    // A line that is not a compaction has one item, whose id may also be at fault for being another's.
    if (fixes.includes("bad-item-id") && (flaw === "bad-item-id" || record.type !== "compacted")) delete item.id;
    if (flaw === "bad-content" && fixes.includes(flaw)) item.content = contentList(item);
    if ((flaw === "bad-arguments" || flaw === "unparsed-arguments") && fixes.includes(flaw)) mendArguments(item);
  }
}

/** Removes `node` from a list, and its entry from each list that runs beside it. */
function removeAt(list: unknown, node: unknown, beside: unknown[]): void {
  const at = Array.isArray(list) ? list.indexOf(node) : -1;
  if (at < 0) return;
  for (const one of [list, ...beside]) if (Array.isArray(one)) one.splice(at, 1);
}

/** Removes a block from its item, and says whether anything is left of the item. */
function removeNode({ item, node, kind }: CodexPart): boolean {
  if (!node) return false;
  const list = (item.content ?? item.output) as unknown[], at = list.indexOf(node);
  const { content_item_kinds, content_item_metadata } = asObject(item[PASSTHROUGH]);
  const labels = kind === "image" ? [list[at - 1], list[at + 1]].filter((one) => isImageLabel(asObject(one).text)) : [];
  for (const one of [node, ...labels]) removeAt(list, one, [content_item_kinds, content_item_metadata]);
  if (list.length || list !== item.output) return list.length > 0;
  item.output = MISSING_RESULT;
  return true;
}

function replace({ item, node, kind }: CodexPart, text: string): void {
  const stub = { type: "input_text", text };
  if (node && kind === "image") {
    const list = (item.content ?? item.output) as unknown[], at = list.indexOf(node);
    const { content_item_kinds: origins } = asObject(item[PASSTHROUGH]);
    list[at] = stub;
    if (Array.isArray(origins) && origins[at] === "user.image") origins[at] = "user.text";
  } else if (node) {
    // Codex tells injected text from a prompt by both of its tags.
    node.text = withClosingTag(text, /^<(\w+)>/.exec(text)?.[1]);
  } else if (item.tools !== undefined) item.tools = [];
  else if (kind === "result") {
    const images = asObjects(item.output).filter(({ type }) => type === "input_image");
    item.output = images.length ? [stub, ...images] : text;
  } else if (item.type === "agent_message") item.content = [stub];
  else {
    for (const field of Object.keys(item)) delete item[field];
    Object.assign(item, { type: "message", role: "developer", content: [stub] });
  }
}

/** Removes from the lists in `holder`, at any depth, each element that is one of `values` or has one as a member. */
function prune(holder: Json, values: ReadonlySet<unknown>, except: readonly string[] = []): void {
  const isNamed = (element: unknown): boolean =>
    isObject(element) ? Object.values(element).some((value) => values.has(value)) : values.has(element);
  for (const [field, value] of Object.entries(holder)) {
    if (except.includes(field)) continue;
    if (Array.isArray(value)) holder[field] = value.filter((element) => !isNamed(element));
    else if (isObject(value)) prune(value, values);
  }
}

const OUTPUT_FIELDS = ["aggregated_output", "stdout", "formatted_output", "stderr"];

/** Makes an event repeat only what is left of `original`. */
export function editEvent(
  session: CodexSession,
  plan: Plan,
  { facts }: CodexMessage,
  payload: Json,
  original: CodexMessage,
): void {
  const shown = shownPart(payload), stub = plan.changes.get(original.index)?.blocks.get(0);
  if (facts.kind === "end") payload.last_agent_message = null;
  else if (facts.quotes && stub) stubOutput(shown, stub);
  else if (facts.shows === "prompt" || facts.shows === "answer") {
    removeFromMessage(shown, parts(readRecord(session, original)).filter((_, at) => isChanged(plan, original, at)));
  }
}

function stubOutput(shown: Json, stub: string): void {
  const [first, ...others] = OUTPUT_FIELDS.filter((field) => field in shown);
  shown[first] = stub;
  for (const field of others) shown[field] = "";
}

function removeFromMessage(shown: Json, gone: readonly CodexPart[]): void {
  prune(shown, new Set(gone.map(({ kind, text, node }) => kind === "image" ? node?.image_url : text)));
  // A legacy event has the texts joined.
  if (typeof shown.message === "string") {
    shown.message = gone.reduce((left, { text }) => left.replace(text, ""), shown.message);
  }
}

const HISTORY = ["replacement_history", "replacement_history_metadata"];

/** The ids of the removed or stubbed items, calls and turns, by which a compaction names its further copies of them. */
export function removedIds({ messages }: CodexSession, plan: Plan<Facts>): Set<unknown> {
  const ids = new Set<unknown>();
  if (!plan.sequence.some(({ type }) => type === "compacted")) return ids;
  for (const index of plan.changes.keys()) {
    const line = messages[index];
    if (line.facts.kind === "start" && isDropped(plan, line)) ids.add(line.facts.turnId);
    for (const [at, { kind, callId }] of line.blocks.entries()) {
      if (kind !== "image" && isChanged(plan, line, at)) ids.add(line.id ?? undefined).add(callId);
    }
  }
  ids.delete(undefined);
  return ids;
}

/** Brings what a compaction holds beside its history in line with the fork, and says whether that changed it. */
export function editCompaction(
  session: CodexSession,
  line: CodexMessage,
  payload: Json,
  removed: Set<unknown>,
): boolean {
  const rest = (): string => JSON.stringify(payload, (field, value) => HISTORY.includes(field) ? 0 : value);
  const before = rest();
  prune(payload, removed, HISTORY);
  updateModel(session, line, payload);
  return rest() !== before;
}

/**
 * A switch of model compacts, and the compaction names the old model. Once the turns after it are gone, Codex would
 * take the switch for new and compact again.
 */
function updateModel(session: CodexSession, { index }: CodexMessage, { resume_metadata }: Json): void {
  const next = session.messages.slice(index + 1, index + 4).find(({ type }) => type === "turn_context");
  const previous = asObject(asObject(resume_metadata).previous_turn_settings);
  if (!next || previous.model === undefined) return;
  const { model, comp_hash } = asObject(readRecord(session, next).payload);
  if (model !== previous.model) Object.assign(previous, { model, comp_hash });
}
