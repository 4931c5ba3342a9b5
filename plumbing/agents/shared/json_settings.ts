import { isObject, parseObject } from "../../jsonl/json.ts";

/** JSON settings without those of `keys` that are empty now and were not there before. */
export function withoutEmpty(keys: readonly string[], text: string, before: string): string {
  const settings = parseObject(text), earlier = parseObject(before) ?? {};
  const left = keys.filter((key) => !(key in earlier) && /^(\{\}|\[\])$/.test(JSON.stringify(settings?.[key])));
  if (!settings || !left.length) return text;
  for (const key of left) delete settings[key];
  return `${JSON.stringify(settings, null, 2)}\n`;
}

/** Whether two JSON texts differ in no more than spacing and the order of keys. No text counts as no settings. */
export function sameJson(a: string, b: string): boolean {
  const [first, second] = [a, b].map((text) => parseObject(text.trim() || "{}"));
  return first !== undefined && second !== undefined && sorted(first) === sorted(second);
}

function sorted(settings: unknown): string {
  const byKey = ([a]: [string, unknown], [b]: [string, unknown]): number => a < b ? -1 : 1;
  return JSON.stringify(
    settings,
    (_, value: unknown) => isObject(value) ? Object.fromEntries(Object.entries(value).sort(byKey)) : value,
  );
}
