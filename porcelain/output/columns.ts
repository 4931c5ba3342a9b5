// Text measured, cut and wrapped in terminal columns. Loading this takes 20 ms, so only what draws imports it.
import { sliceByColumn, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui/dist/utils.js";

/** The columns that one line of text takes. Colour codes take none. */
export const widthOf: (text: string) => number = visibleWidth;

/** One line in at most `width` columns, ending in `…` if it was cut. No character is split. */
export function clip(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  const clipped = truncateToWidth(text, Math.max(0, width), "…");
  // The library resets the colours at the cut, whether or not there were any.
  return text.includes("\x1b") ? clipped : clipped.replaceAll("\x1b[0m", "");
}

/** Uncoloured `text` cut to its last `width` columns. */
export function clipStart(text: string, width: number): string {
  const excess = widthOf(text) - width;
  return excess > 0 ? `…${sliceByColumn(text, excess + 1, width - 1, true)}` : text;
}

/** Text that is already safe, as lines of at most `width` columns. */
export function wrapStyled(text: string, width: number): string[] {
  return wrapTextWithAnsi(text, Math.max(2, width));
}
