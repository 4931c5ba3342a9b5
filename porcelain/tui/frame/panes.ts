import { clip } from "../../output/columns.ts";
import { dim } from "../../output/style.ts";
import { fill, fit, rule } from "./layout.ts";
import type { Size } from "./terminal.ts";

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
