import { terminalWidth } from "./style.ts";

/** Cuts one line of uncoloured text to what is left of the terminal's width after `used` columns. */
export type Clipper = (text: string, used: number) => string;

/** Output that is not for a terminal is not cut, which also spares it the 20 ms that the tables of widths take to load. */
export async function lineClipper(): Promise<Clipper> {
  if (!Deno.stdout.isTerminal()) return (text) => text;
  const { clip } = await import("./columns.ts"), width = terminalWidth();
  return (text, used) => clip(text, width - used);
}
