import { type Members, visitMembers } from "./walk_json.ts";

/** By member name: a function from a value's JSON text to its new text, or the patches for an object inside. */
export type Patches = Members<(value: string) => string>;

/** Replaces the values of named members in the text of a valid JSON object, and leaves every other character as it is. */
export function patchJson(text: string, patches: Patches): string {
  let patched = "", copied = 0;
  visitMembers(text, patches, (patch, start, end) => {
    patched += text.slice(copied, start) + patch(text.slice(start, end));
    copied = end;
  });
  return patched + text.slice(copied);
}

/** A patch that sets a member, where it exists, to `value`. */
export function setTo(value: unknown): () => string {
  const json = JSON.stringify(value);
  return () => json;
}
