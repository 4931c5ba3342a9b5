import { PareError } from "../errors.ts";
import { asObject, type Json } from "../jsonl/json.ts";
import type { SettingsFile } from "./find_file.ts";
import { type Key, KEYS, SECTIONS } from "./keys.ts";
import type { FileSettings } from "./settings.ts";

/** One key of a settings file, by its dotted name. */
export interface KeyEntry {
  readonly name: string;
  readonly value: unknown;
  /** Asked only for a report, because finding it means a search. */
  readonly line: () => number;
}

export interface Checked {
  readonly settings: FileSettings;
  readonly warnings: string[];
}

export function mistake(file: SettingsFile, line: number, message: string, hint?: string): PareError {
  return new PareError("settings", `${file.path}:${line}: ${message}`, hint);
}

/** The settings that a file's entries give, without those that a project may not set. Throws at the first mistake. */
export function checkEntries(file: SettingsFile, entries: readonly KeyEntry[]): Checked {
  const settings: Json = {}, ignored = new Map<string, string[]>();
  // The last of a repeated key counts, as in JSON.
  for (const entry of new Map(entries.map((entry) => [entry.name, entry])).values()) {
    const key = KEYS.get(entry.name);
    if (!key) throw mistake(file, entry.line(), `there is no setting "${entry.name}"`, suggestion(entry.name));
    if (key.userOnly && file.owner === "project") {
      ignored.set(key.userOnly, [...ignored.get(key.userOnly) ?? [], `${entry.name} (line ${entry.line()})`]);
      continue;
    }
    const [section, name] = entry.name.split("."), value = readValue(file, entry, key);
    settings[section] = name ? { ...asObject(settings[section]), [name]: value } : value;
  }
  const warnings = [...ignored].map(([why, names]) =>
    `${file.path}: ignored ${names.join(", ")}: only your own settings can ${why}`
  );
  return { settings, warnings };
}

function readValue(file: SettingsFile, { name, value, line }: KeyEntry, key: Key): unknown {
  try {
    return key.read(value, file.path);
  } catch (error) {
    throw error instanceof PareError ? mistake(file, line(), `${name}: ${error.message}`) : error;
  }
}

function suggestion(name: string): string {
  const names = [...KEYS.keys()];
  const [nearest] = [...names, ...SECTIONS].sort((a, b) => likeness(name, b) - likeness(name, a));
  return likeness(name, nearest) >= 0.5 ? `Did you mean "${nearest}"?` : `The settings are ${names.join(", ")}.`;
}

/** The share of letter pairs that two names have in common, whole or without their sections, from 0 to 1. */
function likeness(a: string, b: string): number {
  const share = (x: Set<string>, y: Set<string>): number => 2 * x.intersection(y).size / (x.size + y.size);
  const leaf = (name: string): string => name.slice(name.lastIndexOf(".") + 1);
  return (share(pairs(a), pairs(b)) + share(pairs(leaf(a)), pairs(leaf(b)))) / 2;
}

/** Each pair is sorted, so that swapped letters still match. */
function pairs(name: string): Set<string> {
  const letters = [...` ${name.toLowerCase().replace(/[_-]/g, "")} `];
  return new Set(letters.slice(1).map((letter, at) => [letters[at], letter].sort().join("")));
}
