import type { Part } from "../../model/block.ts";

/** In a script the patch is a string literal, so an escape or a quote also ends the name. */
const PATCHED_FILE = /\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*(?:$|\\n\W|["`])/gm;

/** The paths that a call changes, as it wrote them. A patch may have more than its target. */
export function changedFiles({ use, target, text }: Part): string[] {
  if (use !== "edit" || target === undefined) return [];
  const patched = Array.from(text.matchAll(PATCHED_FILE), ([, path]) => path);
  // A file that is written whole may merely quote a patch.
  return patched.some((path) => target.includes(path)) ? patched : [target];
}
