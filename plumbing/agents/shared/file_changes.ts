import { asObjects, asString, isObject, type Json } from "../../jsonl/json.ts";
import type { FileChange, Part } from "../../model/block.ts";

/** The names that editing tools give to the text that they replace, and to what they put there. */
const BEFORE_KEYS = ["old_string", "oldText", "oldString", "old_str"];
const AFTER_KEYS = ["new_string", "newText", "newString", "new_str", "content", "contents", "file_text", "new_source"];
const PATCH_START = "*** Begin Patch";
const PATCHED_FILE = /\*\*\* (?:Add|Update|Delete) File: (.+)/g;

/** In a script the patch is a string literal, so an escape or a quote also ends the name. */
const PATH_IN_PATCH = /\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*(?:$|\\n\W|["`])/gm;

/** What the input of an editing tool changes: by replacements, by a file's whole text, or by a patch. */
export function fileChanges(input: unknown): FileChange[] {
  if (typeof input === "string") return patchChanges(input);
  if (!isObject(input)) return [];
  if (Array.isArray(input.edits)) return asObjects(input.edits).flatMap(fileChanges);
  const before = firstText(input, BEFORE_KEYS), after = firstText(input, AFTER_KEYS);
  if (before !== undefined || after !== undefined) return [{ before: before ?? "", after: after ?? "" }];
  return Object.values(input).flat().flatMap((value) => typeof value === "string" ? patchChanges(value) : []);
}

function firstText(input: Json, keys: readonly string[]): string | undefined {
  return keys.map((key) => asString(input[key])).find((text) => text !== undefined);
}

/** A change for each hunk, with the lines around it. */
function patchChanges(text: string): FileChange[] {
  const start = text.indexOf(PATCH_START);
  if (start < 0) return [];
  const [patch] = text.slice(start).split("\n*** End Patch", 1);
  const [, ...files] = patch.split(/^\*\*\* (?:Add|Update|Delete) File: /m);
  return files.flatMap((file) => {
    const [path] = file.split("\n", 1);
    const hunks = file.slice(path.length + 1).split(/^@@.*\n/m).filter(Boolean);
    return (hunks.length ? hunks : [""]).map((hunk) => {
      const lines = hunk.split("\n");
      const side = (mark: string): string =>
        lines.filter((line) => line[0] === mark || line[0] === " ").map((line) => line.slice(1)).join("\n");
      return { path, before: side("-"), after: side("+") };
    });
  });
}

/** The paths that a call changes, as it wrote them. A patch may have more than its target. */
export function pathsChangedBy({ use, target, text }: Part): string[] {
  if (use !== "edit" || target === undefined) return [];
  const patched = Array.from(text.matchAll(PATH_IN_PATCH), ([, path]) => path);
  // A file that is written whole may merely quote a patch.
  return patched.some((path) => target.includes(path)) ? patched : [target];
}

/** The files that a patch adds, updates or deletes, each once. */
export function patchedFiles(patch: string, pattern: RegExp = PATCHED_FILE): string[] {
  return [...new Set(Array.from(patch.matchAll(pattern), ([, file]) => file))];
}
