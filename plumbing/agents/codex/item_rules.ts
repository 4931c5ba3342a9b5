import { asString, isObject, type Json, parseObject } from "../../jsonl/json.ts";
import type { FaultCode } from "../../model/fault.ts";
import { argumentsObject } from "../shared/call_input.ts";
import { sealFlaw } from "../shared/signature.ts";

const LONGEST_ID = 64;
const LONGEST_ARGUMENT_NAME = 256;

/** How the API's ids start, by the type of their item. */
const ID_PREFIXES = new Map<unknown, string>([
  ["message", "msg"],
  ["reasoning", "rs"],
  ["function_call", "fc"],
  ["custom_tool_call", "ctc"],
  ["web_search_call", "ws"],
]);

/** Codex sends an item's id only if it has some prefix. */
export function idFlaw({ type, id }: Json): FaultCode | undefined {
  const prefix = ID_PREFIXES.get(type);
  if (prefix === undefined || typeof id !== "string" || id.indexOf("_") < 1) return undefined;
  return id.startsWith(prefix) && id.length <= LONGEST_ID && /^[\w-]+$/.test(id) ? undefined : "bad-item-id";
}

/** Nothing is stored at the API, so it can take reasoning back only in its encrypted form, and under its own id. */
export function reasoningFlaw(item: Json): FaultCode | undefined {
  const sealed = item.encrypted_content;
  return sealed === "" || sealed === null || idFlaw(item) ? "bad-signature" : sealFlaw(asString(sealed));
}

/** The content of a message that has a bare text, for which Codex skips the line. */
export function contentList({ role, content }: Json): Json[] {
  return [{ type: role === "assistant" ? "output_text" : "input_text", text: content }];
}

/** `input` is what the call's arguments say, or their text if they are not JSON. */
export function callFlaw(item: Json, input: unknown): FaultCode | undefined {
  if (item.type === "function_call") {
    // Codex skips the line otherwise.
    if (typeof item.arguments !== "string") return "bad-arguments";
    if (!isObject(input)) return idFlaw(item) ?? "unparsed-arguments";
  }
  return item.type === "tool_search_call" && hasLongName(input) ? "bad-arguments" : idFlaw(item);
}

function hasLongName(input: unknown): boolean {
  return isObject(input) && Object.keys(input).some((name) => name.length > LONGEST_ARGUMENT_NAME);
}

/** Gives a call arguments that are valid and say the same. */
export function mendArguments(item: Json): void {
  const input = parseObject(asString(item.arguments) ?? "") ?? item.arguments;
  const mended = argumentsObject(hasLongName(input) ? [input] : input);
  item.arguments = item.type === "function_call" ? JSON.stringify(mended) : mended;
}
