import { activeAt } from "../../../plumbing/find/listing/entry.ts";
import { agentOf, type Entry } from "../../../plumbing/find/ls_sessions.ts";
import type { Match } from "../../../plumbing/find/search/find_matches.ts";
import { dayLabel, type DetailOptions, detailsLine, type ShownEntry } from "../../listing/details_line.ts";
import { bestMatches, speakerOf } from "../../listing/matches.ts";
import { clipStart } from "../../output/columns.ts";
import { plainLine } from "../../output/plain.ts";
import { bold, cyan, dim } from "../../output/style.ts";
import { fit, highlight, pointer, reversed } from "../frame/layout.ts";

/** A line of the list. A session takes two: its title, and its details. A search adds its best match. */
export type ListRow =
  | { readonly kind: "day"; readonly label: string; readonly entry?: undefined }
  | { readonly kind: "title" | "details"; readonly entry: ShownEntry }
  | { readonly kind: "match"; readonly entry: ShownEntry; readonly match: Match };

interface ListLook extends DetailOptions {
  readonly width: number;
  readonly current?: Entry;
  readonly pattern?: RegExp;
}

export function entryRows(entries: readonly ShownEntry[]): ListRow[] {
  return entries.flatMap((entry): ListRow[] => [
    { kind: "title", entry },
    { kind: "details", entry },
    ...bestMatches(entry.matches ?? [], 1).map((match): ListRow => ({ kind: "match", entry, match })),
  ]);
}

export function dayRows(entries: readonly Entry[]): ListRow[] {
  const days = Map.groupBy(entries, (entry) => activeAt(entry).slice(0, 10));
  return [...days].flatMap(([day, ofDay]): ListRow[] => [{ kind: "day", label: dayLabel(day) }, ...entryRows(ofDay)]);
}

export function listLine(row: ListRow, look: ListLook): string {
  if (row.kind === "day") return ` ${bold(row.label)}`;
  const { entry } = row, room = look.width - 5, isCurrent = entry === look.current;
  if (row.kind === "match") {
    const speaker = `${speakerOf(row.match.kind, agentOf(entry))}: `, width = room - speaker.length;
    const snippet = plainLine(row.match.snippet), at = look.pattern ? snippet.search(look.pattern) : 0;
    // In a narrow pane, the words before the match give way.
    const shown = at > width / 2 ? `…${snippet.slice(at - (width >> 2)).toWellFormed()}` : snippet;
    return `    ${dim(speaker)}${highlight(fit(shown, width), look.pattern)}`;
  }
  // The details start with a folder, which says most at its end.
  if (row.kind === "details") return `    ${dim(clipStart(detailsLine(entry, look), room))}`;
  const title = highlight(fit(plainLine(entry.title), room), look.pattern);
  return `${pointer(isCurrent)} ${cyan(agentOf(entry).mark)} ${isCurrent ? reversed(title) : title}`;
}
