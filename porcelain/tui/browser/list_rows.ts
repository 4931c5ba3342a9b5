import { agentOf, type Entry } from "../../../plumbing/find/ls_sessions.ts";
import { dayLabel } from "../../listing/day_label.ts";
import { type DetailOptions, detailsLine } from "../../listing/details_line.ts";
import { clipStart } from "../../output/columns.ts";
import { plainLine } from "../../output/plain.ts";
import { bold, cyan, dim } from "../../output/style.ts";
import { fit, highlight, pointer, reversed } from "../frame/layout.ts";

/** A line of the list. A session takes two: its title, and its details. */
export type ListRow =
  | { readonly kind: "day"; readonly label: string; readonly entry?: undefined }
  | { readonly kind: "title" | "details"; readonly entry: Entry };

export interface ListLook extends DetailOptions {
  readonly width: number;
  readonly current?: Entry;
  readonly pattern?: RegExp;
}

export function entryRows(entries: readonly Entry[]): ListRow[] {
  return entries.flatMap((entry): ListRow[] => [{ kind: "title", entry }, { kind: "details", entry }]);
}

export function dayRows(entries: readonly Entry[]): ListRow[] {
  const days = Map.groupBy(entries, ({ modified }) => modified.slice(0, 10));
  return [...days].flatMap(([day, ofDay]): ListRow[] => [{ kind: "day", label: dayLabel(day) }, ...entryRows(ofDay)]);
}

export function listLine(row: ListRow, look: ListLook): string {
  if (row.kind === "day") return ` ${bold(row.label)}`;
  const { entry } = row, room = look.width - 5, isCurrent = entry === look.current;
  // The details start with a folder, which says most at its end.
  if (row.kind === "details") return `    ${dim(clipStart(detailsLine(entry, look), room))}`;
  const title = highlight(fit(plainLine(entry.title), room), look.pattern);
  return `${pointer(isCurrent)} ${cyan(agentOf(entry).mark)} ${isCurrent ? reversed(title) : title}`;
}
