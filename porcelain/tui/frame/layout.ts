// Lines that may hold colours, measured and cut in terminal columns.
import type { Session } from "../../../plumbing/model/session.ts";
import { shortId } from "../../../plumbing/model/text.ts";
import { clip, widthOf, wrapStyled } from "../../output/columns.ts";
import { plain, plainLine } from "../../output/plain.ts";
import { bold, cyan, dim, type Style, yellow } from "../../output/style.ts";
import type { Size } from "./terminal.ts";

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

/** What the second pane says about the selected row. */
export interface Detail {
  readonly title: string;
  readonly remark?: string;
  readonly lines: readonly string[];
}

const SIDE_BY_SIDE_COLUMNS = 140;
const FEWEST_ROWS_FOR_DETAIL = 12;

/** A list and its detail: side by side on a wide screen. On a narrow one, the detail takes `share` of the rows. */
export function panes(
  { columns, rows }: Size,
  list: (size: Size) => string[],
  detail: (size: Size) => Detail,
  share = 0.36,
): string[] {
  if (columns >= SIDE_BY_SIDE_COLUMNS) {
    const left = Math.floor(columns * 0.55), right = columns - left - 3;
    const listed = fill(list({ columns: left, rows: rows - 1 }), rows - 1);
    const { title, remark, lines } = detail({ columns: right, rows: rows - 1 });
    return [
      rule(left + 1) + dim("┬") + rule(right + 1, title, remark),
      ...listed.map((line, row) => `${fit(line, left)} ${dim("│")} ${clip(lines[row] ?? "", right)}`),
    ];
  }
  const below = rows < FEWEST_ROWS_FOR_DETAIL ? 0 : Math.floor(rows * share), above = rows - below - 1;
  const listed = [rule(columns), ...fill(list({ columns, rows: above }), above)];
  if (!below) return listed;
  const { title, remark, lines } = detail({ columns: columns - 2, rows: below - 1 });
  return [...listed, rule(columns, title, remark), ...fill(lines, below - 1).map((line) => ` ${line}`)];
}

/** A session's title, with its agent and the start of its id. */
export function titleLine({ agent, id }: Pick<Session, "agent" | "id">, title: string, columns: number): string {
  return spread(` ${bold(plainLine(title))}`, dim(`${agent.label} · ${shortId(plainLine(id))} `), columns);
}
