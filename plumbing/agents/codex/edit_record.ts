import { asObject, asObjects, isObject, type Json } from "../../jsonl/json.ts";
import { MISSING_RESULT } from "../../model/note.ts";
import type { Change } from "../../model/plan.ts";
import { withClosingTag } from "../shared/wrapped_text.ts";
import { contentList, mendArguments } from "./item_rules.ts";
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
  if (at >= 0) { for (const one of [list, ...beside]) if (Array.isArray(one)) one.splice(at, 1); }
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
export function prune(holder: Json, values: ReadonlySet<unknown>, except: readonly string[] = []): void {
  const isNamed = (element: unknown): boolean =>
    isObject(element) ? Object.values(element).some((value) => values.has(value)) : values.has(element);
  for (const [field, value] of Object.entries(holder)) {
    if (except.includes(field)) continue;
    if (Array.isArray(value)) holder[field] = value.filter((element) => !isNamed(element));
    else if (isObject(value)) prune(value, values);
  }
}
