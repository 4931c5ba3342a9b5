// Lines that may hold colours, measured and cut in terminal columns.
import { clip, widthOf, wrapStyled } from "../../output/columns.ts";
import { plain, plainLine } from "../../output/plain.ts";
import { cyan, dim, type Style, yellow } from "../../output/style.ts";

/** Reverse video and underlining are not colours, and stay under `NO_COLOR`. */
export const reversed: Style = (text) => `\x1b[7m${text.replaceAll("\x1b[0m", "\x1b[0;7m")}\x1b[27m`;
const found: Style = (text) => `\x1b[1;4m${text}\x1b[22;24m`;

/** `text` cut or padded to exactly `width` columns. */
export function fit(text: string, width: number): string {
  const clipped = clip(text, width);
  return clipped + " ".repeat(Math.max(0, width - widthOf(clipped)));
}

/** `left` and `right` at the two ends of a line. `left` gives way. */
export function spread(left: string, right: string, width: number): string {
  return right ? `${fit(left, width - widthOf(right) - 2)}  ${right}` : left;
}

/** A horizontal line, with a title and a remark set into it. */
export function rule(width: number, title = "", remark = ""): string {
  const end = remark && ` ${remark} ${dim("─")}`;
  const start = title && `${dim("─")} ${clip(title, width - widthOf(end) - 4)} `;
  return start + dim("─".repeat(Math.max(0, width - widthOf(start) - widthOf(end)))) + end;
}

/** Exactly `height` lines. */
export function fill(lines: readonly string[], height: number): string[] {
  return Array.from({ length: Math.max(0, height) }, (_, row) => lines[row] ?? "");
}

/** Transcript text as safe lines of at most `width` columns. */
export function wrap(text: string, width: number): string[] {
  return wrapStyled(plain(text).replaceAll("\t", "  "), width);
}

/** At most `height` lines, the last ending in `…` if there were more. */
export function firstLines(lines: readonly string[], height: number, width: number): string[] {
  const kept = lines.slice(0, Math.max(0, height));
  return lines.length > height && height > 0 ? kept.with(-1, clip(`${kept.at(-1)} …`, width)) : kept;
}

export function warningLine(warning: string): string {
  return yellow(`Warning: ${plainLine(warning)}`);
}

/** The gutter that shows which row the cursor is on. */
export function pointer(here: boolean): string {
  return here ? cyan(">") : " ";
}

/** Matches the text in any letter case. */
export function patternOf(...texts: readonly string[]): RegExp | undefined {
  const sources = texts.filter(Boolean).map(RegExp.escape);
  return sources.length ? new RegExp(sources.join("|"), "gi") : undefined;
}

/** Underlines the matches in a line, stepping over its colours. */
export function highlight(line: string, pattern: RegExp | undefined): string {
  if (!pattern) return line;
  // deno-lint-ignore no-control-regex
  return line.split(/(\x1b\[[\d;]*m)/).map((piece, at) => at % 2 ? piece : piece.replace(pattern, found)).join("");
}
