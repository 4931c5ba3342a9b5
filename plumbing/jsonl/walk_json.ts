/** By member name: what a caller has for that member, or the same again for an object inside. */
export type Members<Leaf> = ReadonlyMap<string, Leaf | Members<Leaf>>;

/** Anything that cannot be taken for `Members`. */
type Flat = string | ((value: string) => string);
type Visitor<Leaf> = (leaf: Leaf, start: number, end: number, name: string) => void;

const [QUOTE, COMMA, BACKSLASH, OPEN_ARRAY, CLOSE_ARRAY, OPEN, CLOSE, SPACE] = [34, 44, 92, 91, 93, 123, 125, 32];

/**
 * Visits the named members in the text of a valid JSON object, in order, with where each one's value starts and ends.
 * A member of the same name at another depth, such as in a call's input, is passed over. No value is built.
 */
export function visitMembers<Leaf extends Flat>(
  text: string,
  members: Members<Leaf>,
  visit: Visitor<Leaf>,
): void {
  visitObject(text, text.indexOf("{"), members, visit);
}

/** Returns where the object ends. */
function visitObject<Leaf extends Flat>(
  text: string,
  open: number,
  members: Members<Leaf>,
  visit: Visitor<Leaf>,
): number {
  let at = skipSpace(text, open + 1);
  while (text.charCodeAt(at) === QUOTE) {
    const keyEnd = skipString(text, at), name = nameOf(text.slice(at + 1, keyEnd - 1)), wanted = members.get(name);
    const start = skipSpace(text, skipSpace(text, keyEnd) + 1);
    const descends = typeof wanted === "object" && text.charCodeAt(start) === OPEN;
    const end = descends ? visitObject(text, start, wanted, visit) : skipValue(text, start);
    if (wanted !== undefined && typeof wanted !== "object") visit(wanted, start, end, name);
    at = skipSpace(text, end);
    if (text.charCodeAt(at) === COMMA) at = skipSpace(text, at + 1);
  }
  return at + 1;
}

function nameOf(spelling: string): string {
  return spelling.includes("\\") ? JSON.parse(`"${spelling}"`) : spelling;
}

/** Whether JSON text nests deeper than `levels`, found without building its values. */
export function nestsDeeperThan(text: string, levels: number): boolean {
  for (let at = 0, depth = 0; at < text.length;) {
    const code = text.charCodeAt(at);
    if ((code === OPEN || code === OPEN_ARRAY) && ++depth > levels) return true;
    if (code === CLOSE || code === CLOSE_ARRAY) depth--;
    at = code === QUOTE ? skipString(text, at) : at + 1;
  }
  return false;
}

function skipSpace(text: string, at: number): number {
  while (text.charCodeAt(at) <= SPACE) at++;
  return at;
}

function skipString(text: string, open: number): number {
  for (let at = text.indexOf('"', open + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at + 1;
  }
  return text.length;
}

/** Where the value that starts at `at` ends. */
function skipValue(text: string, at: number): number {
  for (let depth = 0; at < text.length;) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      at = skipString(text, at);
      if (depth === 0) return at;
    } else if (code === OPEN || code === OPEN_ARRAY) {
      depth++;
      at++;
    } else if (code === CLOSE || code === CLOSE_ARRAY) {
      if (depth === 0) return at;
      at++;
      if (--depth === 0) return at;
    } else if (depth === 0 && (code === COMMA || code <= SPACE)) return at;
    else at++;
  }
  return at;
}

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
