import { parseObject } from "../../jsonl/json.ts";

/**
 * JSON settings without those of `keys` that are empty now and were not there before. If they then differ from `before`
 * in no more than spacing and the order of keys, that very text. No text counts as no settings.
 */
export function restoredSettings(keys: readonly string[], text: string, before: string): string {
  const [settings, earlier] = [text, before].map((json) => parseObject(json.trim() || "{}"));
  if (!settings) return text;
  const isEmpty = (key: string): boolean => ["{}", "[]"].includes(JSON.stringify(settings[key]));
  const left = keys.filter((key) => earlier?.[key] === undefined && isEmpty(key));
  for (const key of left) delete settings[key];
  if (process.getBuiltinModule("node:util").isDeepStrictEqual(settings, earlier)) return before;
  return left.length ? `${JSON.stringify(settings, null, 2)}\n` : text;
}
