export type Style = (text: string) => string;

/** Colour follows the terminal and `NO_COLOR`. */
export const colored: boolean = !Deno.noColor && Deno.stdout.isTerminal() && Deno.env.get("TERM") !== "dumb";

function style(on: number, off: number): Style {
  return (text) => colored ? `\x1b[${on}m${text}\x1b[${off}m` : text;
}

export const bold: Style = style(1, 22);
export const dim: Style = style(2, 22);
export const red: Style = style(31, 39);
export const green: Style = style(32, 39);
export const yellow: Style = style(33, 39);
export const blue: Style = style(34, 39);
export const magenta: Style = style(35, 39);
export const cyan: Style = style(36, 39);
export const gray: Style = style(90, 39);

/** The terminal's width, or `otherwise` when the output goes elsewhere. */
export function terminalWidth(otherwise = 80): number {
  return Deno.stdout.isTerminal() && Deno.consoleSize().columns || otherwise;
}

/** Cuts one line of uncoloured text to what is left of the terminal's width after `used` columns. */
export type Clipper = (text: string, used: number) => string;

/** Output that is not for a terminal is not cut, which also spares it the 20 ms that the tables of widths take to load. */
export async function lineClipper(): Promise<Clipper> {
  if (!Deno.stdout.isTerminal()) return (text) => text;
  const { clip } = await import("./columns.ts"), width = terminalWidth();
  return (text, used) => clip(text, width - used);
}
