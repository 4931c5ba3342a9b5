import type { Span } from "./spans.ts";
import { CONTROLS } from "./unescaped.ts";

/** How far a text and a needle go together. */
export interface Followed {
  /** Where they do so in the text: several spans if colour codes or line ends lie between. */
  readonly spans: readonly Span[];
  /** The position in the needle that was reached. */
  readonly reached: number;
}

/** What can stand anywhere in a secret: colour codes, markup around a match, and a line that was wrapped. */
// deno-lint-ignore no-control-regex
const INTERRUPTION = /(?:(?:\x1b|x1b|033|e)?\[[\d;]{0,20}[mK]|<\/?(?:b|em|mark)>|\r?\n[ \t]{0,40}){1,6}/y;
/** What shells put around a symbol. */
const QUOTING = /'"'"|"'|['`^]/y;

/** Follows `needle` from position `from` in an unescaped `text` from `start`. Its symbols may be escaped in any way. */
export function followNeedle(text: string, start: number, needle: string, from: number): Followed {
  const spans: [number, number][] = [[start, start]];
  let at = start, reached = from;
  for (let next = from; next < needle.length; next++) {
    let end = stepOver(text, at, needle, next);
    const resumed = end < 0 && next > from ? endOf(INTERRUPTION, text, at) : -1;
    if (resumed >= 0) {
      end = stepOver(text, resumed, needle, next);
      if (end >= 0) spans.push([resumed, end]);
    }
    if (end < 0 && next > from) end = stepOverQuoting(text, at, needle, next);
    if (end < 0) break;
    if (end > at) spans.at(-1)![1] = at = end;
    reached = next + 1;
  }
  return { spans, reached };
}

/** Where the needle's character at `next` ends, if `text` has it at `at`. Otherwise -1. */
function stepOver(text: string, at: number, needle: string, next: number): number {
  const wanted = needle[next], seen = text[at];
  if (isAlphanumeric(wanted)) {
    // After a backslash, as in `CORP\nancy`, a letter was read as an escape.
    const mayBeEscape = seen !== undefined && (next === 0 || needle[next - 1] === "\\");
    return seen === wanted || (mayBeEscape && seen === CONTROLS.get(wanted)) ? at + 1 : -1;
  }
  const escaped = endOf(escapeOf(wanted), text, at), literal = seen === wanted ? at + 1 : -1;
  // `&` is also how its own escape starts.
  const isEscape = escaped >= 0 && !needle.startsWith(text.slice(at, escaped), next);
  if (isEscape) return escaped;
  if (literal >= 0) return literal;
  // Unescaping took out the backslashes, and one entity stands for all the bytes of a character.
  return wanted === "\\" || (isContinuation(wanted) && text[at - 1] === ";") ? at : -1;
}

/** A symbol may be quoted or doubled, as in `'it'"'"'s'` and `pa$$word`. */
function stepOverQuoting(text: string, at: number, needle: string, next: number): number {
  if (isAlphanumeric(needle[next - 1]) && isAlphanumeric(needle[next])) return -1;
  for (let quoted = 0; quoted < 3; quoted++) {
    const isDoubled = text[at] === needle[next - 1] && !isAlphanumeric(text[at]);
    at = isDoubled ? at + 1 : endOf(QUOTING, text, at);
    const end = at < 0 ? -1 : stepOver(text, at, needle, next);
    if (at < 0 || end >= 0) return end;
  }
  return -1;
}

const escapes = new Map<string, RegExp>();

/** A symbol's code after `%` or a backslash, or any entity. */
function escapeOf(symbol: string): RegExp {
  return escapes.getOrInsertComputed(symbol, () => {
    const code = symbol.charCodeAt(0), hex = code.toString(16).padStart(2, "0");
    const forms = [`(?:%(?:25)*|x)${hex}`, code.toString(8).padStart(3, "0"), "&(?:amp;)*(?:[a-z]{2,8}|#x?[\\da-f]+);"];
    return new RegExp([...forms, ...symbol === " " ? ["\\+"] : []].join("|"), "iy");
  });
}

function endOf(sticky: RegExp, text: string, at: number): number {
  sticky.lastIndex = at;
  return sticky.test(text) ? sticky.lastIndex : -1;
}

export function isAlphanumeric(character: string | undefined = ""): boolean {
  const code = character.charCodeAt(0), lower = code | 32;
  return (code >= 48 && code <= 57) || (lower >= 97 && lower <= 122);
}

export function isContinuation(byte: string | undefined = ""): boolean {
  return (byte.charCodeAt(0) & 0xc0) === 0x80;
}
