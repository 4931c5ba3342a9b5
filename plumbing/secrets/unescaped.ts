// Here, bytes are Latin-1 strings, so that a character's position is its byte's.

/** Bytes with JSON's escapes resolved, at whatever depth, and without backslashes or the NULs of UTF-16. */
export interface Unescaped {
  readonly text: string;
  /** For each character of `text`: where its spelling starts and ends in the bytes. */
  readonly starts: readonly number[];
  readonly ends: readonly number[];
}

const MOST_ARGUMENTS = 8192;
const SLASHES = String.raw`\\(?:\\|u005[cC])*`;
const UNIT = new RegExp(
  String.raw`${SLASHES}(?:u([dD][89abAB]\w\w)${SLASHES}u([\da-fA-F]{4})|u([\da-fA-F]{4})|([^]))?|\0|([^\\\0]+)`,
  "g",
);
/** By the letter that follows the backslash. */
export const CONTROLS: ReadonlyMap<string, string> = new Map(
  Object.entries({ b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" }),
);

export function latin1(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += MOST_ARGUMENTS) {
    text += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + MOST_ARGUMENTS));
  }
  return text;
}

export function utf8Of(text: string): string {
  return latin1(new TextEncoder().encode(text));
}

export function unescaped(bytes: string): Unescaped {
  const starts: number[] = [], ends: number[] = [];
  let text = "";
  for (const { 0: unit, 1: high, 2: low, 3: code, 4: escaped = "", 5: plain, index } of bytes.matchAll(UNIT)) {
    const codes = (high ? [high, low] : code ? [code] : []).map((hex) => parseInt(hex, 16));
    const meant = plain ?? (codes.length ? utf8Of(String.fromCharCode(...codes)) : CONTROLS.get(escaped) ?? escaped);
    if (meant === "\0") continue;
    text += meant;
    for (let at = 0; at < meant.length; at++) {
      starts.push(plain ? index + at : index);
      ends.push(plain ? index + at + 1 : index + unit.length);
    }
  }
  return { text, starts, ends };
}
