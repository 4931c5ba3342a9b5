import { typeOfData } from "./media_errors.ts";
import { OUTPUT_OF, unseal } from "./openai_items.ts";

const kind = (item) => item?.type ?? (item?.role ? "message" : undefined);
const isAssistant = (item) => kind(item) === "message" && item.role === "assistant";
const fromModel = (item) => isAssistant(item) || /_call$/.test(kind(item) ?? "");

const ID_PREFIXES = { message: "msg", reasoning: "rs", function_call: "fc", custom_tool_call: "ctc" };

function* fieldErrors(item) {
  const { id, call_id, name } = item, prefix = ID_PREFIXES[kind(item)];
  if (id && prefix && !id.startsWith(prefix)) yield `expected an id that begins with '${prefix}'`;
  if (id?.length > 64) yield "id: string too long";
  if (call_id !== undefined && !/^.{1,64}$/.test(call_id)) yield "call_id must have 1 to 64 characters";
  if (/^(function|custom_tool)_call$/.test(item.type) && !/^[\w-]{1,128}$/.test(name)) yield "invalid name";
  if (item.type === "function_call" && typeof item.arguments !== "string") yield "arguments must be a string";
}

const isImageUrl = (url: string) =>
  /^https?:/.test(url) || (url.startsWith("data:image/") && typeOfData(url.split(",")[1])?.startsWith("image/"));

/** Returns the reasons the real API is documented or reported to refuse this input. */
export function openaiErrors(input) {
  if (!Array.isArray(input) || input.length === 0) return ["input is empty"];
  const errors = [];
  const ids = new Set();
  const open = new Map(); // call_id -> expected output type
  input.forEach((item, i) => {
    const fail = (why) => errors.push(`input[${i}] ${kind(item)}: ${why}`);
    if (!kind(item) || kind(item) === "other") return fail("unknown item type");
    for (const why of fieldErrors(item)) fail(why);
    if (item.id && ids.has(item.id)) fail(`duplicate id ${item.id}`);
    ids.add(item.id);
    if (item.type in OUTPUT_OF) {
      if (open.has(item.call_id)) fail(`duplicate call_id ${item.call_id}`);
      open.set(item.call_id, OUTPUT_OF[item.type]);
    } else if (Object.values(OUTPUT_OF).includes(item.type) && item.call_id) {
      if (open.get(item.call_id) === item.type) open.delete(item.call_id);
      else fail(`no unanswered call for ${item.call_id}`);
      if (typeof item.output !== "string" && !Array.isArray(item.output)) fail("bad output");
    } else if (item.type === "reasoning" || item.type === "compaction") {
      const owner = item.encrypted_content && unseal(item.encrypted_content);
      if (!item.encrypted_content) fail("encrypted_content is missing");
      else if (owner && item.id && item.id !== owner) fail("encrypted_content belongs to another id");
      const next = input.slice(i + 1).find((later) => later.type !== "reasoning");
      // Codex itself breaks this rule after an interrupt, so the live API may be more lenient.
      if (item.type === "reasoning" && !fromModel(next)) fail("not followed by its message or call");
    }
    // Ids minted right after a reasoning item end in "r", so this check needs no state.
    if (fromModel(item) && /^[a-z]+_[0-9a-f]{24}r$/.test(item.id ?? "") && input[i - 1]?.type !== "reasoning") {
      fail("sent with its id but without its reasoning item");
    }
    for (const part of [item.content, item.output].filter(Array.isArray).flat()) {
      if (part.type === "input_image" && !part.file_id && !isImageUrl(part.image_url)) {
        fail("bad image_url");
      }
    }
  });
  for (const id of open.keys()) errors.push(`no output for call ${id}`);
  return errors;
}
