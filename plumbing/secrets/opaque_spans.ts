import type { Span } from "./spans.ts";

/** The members in which the agents keep media and sealed reasoning. */
const MEDIA = "data|base64|blob|result|image_?url";
const SEALED = String.raw`\w{0,12}signature|\w{0,12}encrypted\w{0,12}|\w{0,12}opaque`;
/** Base64 and its like, in which JSON may have escaped a character. */
const ENCODED = String.raw`[\w+/\\-]`;
const OPAQUE = new RegExp(
  String.raw`(?:;base64,|"(?:(${MEDIA})|${SEALED})\\*": ?\\*")(${ENCODED}{40}${ENCODED}*=*)`,
  "gi",
);
/** Under these names, a shorter value is more often a key that a tool printed, unless it starts as a file does. */
const SHORTEST_MEDIA = 256;
const FILE_START = /^(?:iVBOR|\\*\/9j|R0lG|UklGR|JVBER)/;

/**
 * Where JSON holds an image, a document, a signature or encrypted reasoning. Parts of those look like keys by chance,
 * and the API refuses the session once a byte of them changes.
 */
export function opaqueSpans(text: string): Span[] {
  const spans: Span[] = [];
  if (!text.includes('":') && !text.includes(";base64,")) return spans;
  for (const { 0: whole, 1: media, 2: value, index } of text.matchAll(OPAQUE)) {
    const end = index + whole.length, isText = media && value.length < SHORTEST_MEDIA && !FILE_START.test(value);
    // In a data URL, anything may follow. A member's value must be encoded to its end.
    const isWhole = whole.startsWith(";") || /^\\*"/.test(text.slice(end, end + 16));
    if (isWhole && !isText) spans.push([end - value.length, end]);
  }
  return spans;
}
