// JSON can spell a character in several ways, and JSON inside JSON adds backslashes. Here, bytes are Latin-1 strings.

/** Bytes with their escapes resolved, at whatever depth, and without their backslashes. */
export interface Unescaped {
  readonly text: string;
  /** For each character of `text`, and for its end, where its spelling starts in the bytes. */
  readonly offsets: readonly number[];
}

const SLASHES = String.raw`\\(?:\\|u005[cC])*`;
const UNIT = new RegExp(
  String.raw`${SLASHES}(?:u([dD][89abAB]\w\w)${SLASHES}u([\da-fA-F]{4})|u([\da-fA-F]{4})|([^]))?|([^])`,
  "g",
);
const CONTROLS = new Map(Object.entries({ b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" }));

export function latin1(bytes: Uint8Array): string {
  let text = "";
  for (const byte of bytes) text += String.fromCharCode(byte);
  return text;
}

export function utf8Of(text: string): string {
  return latin1(new TextEncoder().encode(text));
}

export function unescaped(bytes: string): Unescaped {
  const offsets: number[] = [];
  let text = "";
  for (const { 1: high, 2: low, 3: code, 4: escaped = "", 5: plain, index } of bytes.matchAll(UNIT)) {
    const units = (high ? [high, low] : code ? [code] : []).map((hex) => parseInt(hex, 16));
    const meant = plain ?? (units.length ? utf8Of(String.fromCharCode(...units)) : CONTROLS.get(escaped) ?? escaped);
    text += meant;
    while (offsets.length < text.length) offsets.push(index);
  }
  return { text, offsets: [...offsets, bytes.length] };
}

/** Spellings of one character. Longer runs of backslashes hold no four bytes in a row that these lack. */
export function spellingsOf(character: string): string[] {
  const hexes = character.split("").map((unit) => unit.charCodeAt(0).toString(16).padStart(4, "0"));
  const plain = utf8Of(character), short = [...CONTROLS].find(([, control]) => control === character)?.[0] ?? plain;
  const escapes = [1, 2, 3, 4].map((depth) => "\\".repeat(depth)).flatMap((run) => [
    hexes.map((hex) => `${run}u${hex}`).join(""),
    hexes.map((hex) => `${run}u${hex.toUpperCase()}`).join(""),
    /\w/.test(character) ? plain : run + short,
  ]);
  return [...new Set([plain, ...escapes])];
}
