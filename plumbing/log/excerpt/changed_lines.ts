import type { FileChange } from "../../model/block.ts";
import { type Content, REMOVED } from "../entry.ts";
import { saysAnything, tidy } from "./text_lines.ts";

/** So many characters of excerpt are chosen from one added line, and from one that was removed. */
const ROOM_PER_LINE = { added: 2, removed: 32 };
/** A longer line that was only reworded would mostly repeat its new form. */
const SHORT_LINE = 40;

/** What an edit added and removed, without the lines that it only repeats to find its place. */
export function changedLines(changes: readonly FileChange[], room: number): Content {
  const sides = changes.map(({ before, after }) => [linesOf(before), linesOf(after)]);
  const added = sides.flatMap(([before, after]) => lacking(after, before));
  const removed = sides.flatMap(([before, after]) => lacking(before, after));
  const shown = tidied(added.slice(0, room / ROOM_PER_LINE.added)), starts = new Set(shown.map(startOf));
  const gone = tidied(removed.slice(0, room / ROOM_PER_LINE.removed))
    .filter((line) => line.length <= SHORT_LINE || !starts.has(startOf(line)));
  const lines = [...shown, ...gone.map((line) => REMOVED + line)];
  const tally = [added.length && `+${added.length}`, removed.length && `-${removed.length}`].filter(Boolean).join(" ");
  return { lines, tally: tally || undefined };
}

function startOf(line: string): string {
  return line.slice(0, 12);
}

function linesOf(text: string): string[] {
  return text ? text.trimEnd().split("\n").map((line) => line.trim()) : [];
}

/** Those of `lines` that have no equal among `others`, each of which counts once. */
function lacking(lines: string[], others: readonly string[]): string[] {
  if (!others.length) return lines;
  const spare = new Map<string, number>();
  for (const line of others) spare.set(line, (spare.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const count = spare.get(line) ?? 0;
    spare.set(line, count - 1);
    return count <= 0;
  });
}

function tidied(lines: readonly string[]): string[] {
  return lines.filter(saysAnything).map((line) => tidy(line).replace(/ ?[{;,]$/, ""));
}
