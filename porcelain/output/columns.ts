import stringWidth from "string-width";

// Each of these takes one column. Knowing that spares most text the slow search for graphemes.
const NARROW = /^[\x20-\x7e\xa0-\xac\xae-\u02ff\u2010-\u2027]*$/;

let segmenter: Intl.Segmenter | undefined;

/** The columns that one line of text takes in a terminal. Colour codes take none. */
export function widthOf(text: string): number {
  return NARROW.test(text) ? text.length : stringWidth(text);
}

/** One line of uncoloured text in at most `width` columns, ending in `…` if it was cut. No character is split. */
export function cutTo(text: string, width: number): string {
  if (width < 1) return "";
  if (NARROW.test(text)) return text.length <= width ? text : `${text.slice(0, width - 1)}…`;
  let used = 0, fits = 0;
  for (const { segment, index } of (segmenter ??= new Intl.Segmenter()).segment(text)) {
    used += widthOf(segment);
    if (used > width) return `${text.slice(0, fits)}…`;
    if (used < width) fits = index + segment.length;
  }
  return text;
}

/** The terminal's width, or `otherwise` when the output goes elsewhere. */
export function terminalWidth(otherwise = 80): number {
  return Deno.stdout.isTerminal() && Deno.consoleSize().columns || otherwise;
}
