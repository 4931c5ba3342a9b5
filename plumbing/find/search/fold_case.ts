/** Any character but ASCII, punctuation, arrows, box drawing, dingbats and emoji, for which lower case is enough. */
// deno-lint-ignore no-control-regex
const NEEDS_FOLDING = /[^\x00-\x7f\u2010-\u2027\u2190-\u21ff\u2500-\u27bf\ud83c-\ud83e\udc00-\udfff]/;

/** Text in the form in which searches compare it: the same for any letter case, and however its accents are encoded. */
export function foldCase(text: string): string {
  if (!NEEDS_FOLDING.test(text)) return text.toLowerCase();
  // By way of upper case, so that ß meets SS. Lower case then leaves a dot of İ behind, and a sigma by its position.
  return text.toLowerCase().toUpperCase().toLowerCase().replaceAll("i\u0307", "i").replaceAll("ς", "σ").normalize();
}

/** The offset in `text` that corresponds to `offset` in `foldCase(text)`. */
export function unfoldedOffset(text: string, offset: number): number {
  if (!NEEDS_FOLDING.test(text.slice(0, offset))) return offset;
  let at = 0;
  for (const step of [4096, 64, 1]) {
    for (let length; at < text.length && (length = foldCase(text.slice(at, at + step)).length) <= offset; at += step) {
      offset -= length;
    }
  }
  return at;
}
