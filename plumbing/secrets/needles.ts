import { unescaped, utf8Of } from "./spellings.ts";

/** One form of a secret to look for. */
export interface Needle {
  readonly source: string;
  /** `source` as `unescaped` gives it. */
  readonly text: string;
  /** A piece that ends before this is only what all such keys start with. */
  readonly shortestOpening: number;
  /** It has no words, so a piece of it is no ordinary text. */
  readonly isToken: boolean;
}

/** Such as `sk-ant-api03-`, or the scheme and user of a URL. */
const PUBLIC_START = /^(?:\w+:\/\/[^:@/]*:?|(?:[a-z]{1,10}\d{0,2}[-_.]){1,3}|eyJ[\w-]*\.)/;
const OWN_CHARACTERS = 4;

/** The secret as it is, and as a URL holds it. One of several lines is sought line by line, since tools number lines. */
export function needlesOf(secret: string): Needle[] {
  const lines = secret.includes("PRIVATE KEY") ? secret.match(/(?<!\\)[A-Za-z\d+/=]{16,}/g) : secret.split(/\r?\n/);
  // A quote or a backslash at either end could be taken for JSON's own.
  const forms = (lines ?? []).map((line) => line.replace(/^[\s"\\]+|(?<![\s"\\])[\s"\\]+$/g, "").toWellFormed());
  return [...new Set([...forms, ...forms.map(encodeURIComponent)])].map(needleOf);
}

function needleOf(source: string): Needle {
  const { text } = unescaped(utf8Of(source));
  return {
    source,
    text,
    shortestOpening: (PUBLIC_START.exec(text)?.[0].length ?? 0) + OWN_CHARACTERS,
    isToken: /^[\w+/=.-]+$/.test(text) && /[A-Z\d]/.test(text),
  };
}
