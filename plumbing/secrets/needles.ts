import { utf8Of } from "./unescaped.ts";

/** One form of a secret to look for. */
export interface Needle {
  /** Its bytes, as Latin-1. */
  readonly text: string;
  /** Its stretches of letters and digits, which no way of escaping changes. */
  readonly runs: readonly string[];
  /** For each position in `text`, and its end: how many characters before it could not be in other text by chance. */
  readonly telling: readonly number[];
  /** A piece that ends before this is only what all such keys start with. */
  readonly shortestOpening: number;
  /** It has no words, so a piece of it is no ordinary text. */
  readonly isToken: boolean;
}

const RUN = /[A-Za-z\d]+/g;
const WORD = /^(?:(?:[A-Z]?[a-z]{2,})+|[A-Z]+|\d{1,4})$/;
const WORD_IN_RUN = /[A-Z]?(?![^aeiouy]{4})[a-z]{5,}/g;
/** Such as `sk-ant-api03-`, the scheme and user of a URL, or the header of a token or of a private key. */
const PUBLIC_START =
  /^(?:\w+:\/\/[^:@/]*:?|(?:[a-z]{1,10}\d{0,2}[-_.]){1,3}|eyJ[\w-]*\.|MII[\w+/]{0,50}|b3BlbnNzaC1[\w+/]{0,70})/;
/** What follows the password in a URL. */
const PUBLIC_END = /(?<=^\w+:\/\/.*)@[^@]*$|$/;
/** Such a key is the same in either case. */
const HEXADECIMAL = /^[\da-f-]{20,}$/i;
const OWN_CHARACTERS = 4;
/** Of a shorter secret, too little is the same in base64 wherever it starts. */
const SHORTEST_IN_BASE64 = 12;

/** What is sought of a secret. One of several lines is sought line by line, since tools number lines. */
export function linesOf(secret: string): string[] {
  const lines = secret.includes("PRIVATE KEY") ? secret.match(/(?<!\\)[A-Za-z\d+/=]{16,}/g) : secret.split(/\r?\n/);
  // A quote or a backslash at either end could be taken for JSON's own.
  return (lines ?? []).map((line) => line.replace(/^[\s"\\]+|(?<![\s"\\])[\s"\\]+$/g, "").toWellFormed());
}

export function needlesOf(secret: string, asWritten: boolean): Needle[] {
  return linesOf(secret).flatMap((line) => {
    const needle = needleOf(utf8Of(line));
    if (asWritten) return needle;
    // Without any run to know it by, it is known by those of its codes.
    const encoded = needle.runs.some((run) => run.length > 1) ? [] : [encodeURIComponent(line)];
    const recased = HEXADECIMAL.test(line)
      ? [line.toLowerCase(), line.toUpperCase()].filter((one) => one !== line)
      : [];
    return [needle, ...[...encoded, ...recased, ...inBase64(needle.text)].map(wholeNeedleOf)];
  });
}

function needleOf(text: string): Needle {
  const from = PUBLIC_START.exec(text)?.[0].length ?? 0, to = PUBLIC_END.exec(text)!.index;
  const isTelling = new Uint8Array(text.length), telling = [0];
  for (const { 0: run, index } of text.slice(from, to).matchAll(RUN)) {
    if (!WORD.test(run)) isTelling.fill(1, from + index, from + index + run.length);
  }
  for (const { 0: word, index } of text.matchAll(WORD_IN_RUN)) isTelling.fill(0, index, index + word.length);
  for (const one of isTelling) telling.push(telling.at(-1)! + one);
  const isToken = /^[\w+/=.-]+$/.test(text) && /[A-Z\d]/.test(text);
  return { text, runs: text.match(RUN) ?? [], telling, shortestOpening: from + OWN_CHARACTERS, isToken };
}

/** No piece of it counts. */
function wholeNeedleOf(text: string): Needle {
  return { ...needleOf(text), shortestOpening: Infinity };
}

/** Base64 takes three bytes at a time, so a text has three forms, as in `Authorization: Basic`. */
function inBase64(text: string): string[] {
  if (text.length < SHORTEST_IN_BASE64) return [];
  return [0, 1, 2].map((lead) => {
    const all = btoa(" ".repeat(lead) + text);
    // The characters at either end also have bits of the neighbours.
    return all.slice(Math.ceil(lead * 4 / 3), Math.floor((lead + text.length) * 4 / 3));
  });
}
