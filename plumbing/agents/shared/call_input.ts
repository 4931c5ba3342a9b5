import { asString, isObject, type Json, parseObject } from "../../jsonl/json.ts";

/** The arguments that name what a call acts on, most telling first. */
const TARGET_KEYS = [
  "file_path",
  "notebook_path",
  "command",
  "cmd",
  "pattern",
  "path",
  "url",
  "query",
  "skill",
  "subject",
  "description",
];

/**
 * A call's input as text: `name: value` for each argument, its target first, with strings as they are. The order of keys
 * in the file makes no difference, since estimates and references are made from this text.
 */
export function inputText(input: unknown): string {
  if (!isObject(input)) return valueText(input ?? "");
  const first = targetKey(input);
  let text = first === undefined ? "" : `${first}: ${input[first]}`;
  for (const name of Object.keys(input).sort()) {
    if (name !== first) text += `${text && "\n"}${name}: ${valueText(input[name])}`;
  }
  return text;
}

function valueText(value: unknown): string {
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return `[${value.map(jsonOf).join()}]`;
  if (!isObject(value)) return JSON.stringify(value);
  return `{${Object.keys(value).sort().map((key) => `${JSON.stringify(key)}:${jsonOf(value[key])}`).join()}}`;
}

function jsonOf(value: unknown): string {
  return typeof value === "string" ? JSON.stringify(value) : valueText(value);
}

function targetKey(input: Json): string | undefined {
  const isText = (key: string): boolean => typeof input[key] === "string" && input[key] !== "";
  return TARGET_KEYS.find(isText) ?? Object.keys(input).sort().find(isText);
}

/** What a call acts on: a well-known argument, else any that is a string. */
export function inputTarget(input: unknown): string | undefined {
  return isObject(input) ? asString(input[targetKey(input) ?? ""]) : undefined;
}

/** Arguments as the object that the APIs want. What is no object, and no JSON of one, is kept whole as its one member. */
export function argumentsObject(input: unknown): Json {
  if (isObject(input)) return input;
  if (input === undefined || input === null || input === "") return {};
  const text = asString(input) ?? JSON.stringify(input);
  return parseObject(text) ?? { input: text };
}
