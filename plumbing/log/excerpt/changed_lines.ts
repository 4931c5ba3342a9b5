import type { FileChange } from "../../model/block.ts";
import { type Content, REMOVED } from "../entry.ts";
import { saysAnything, tidy } from "./text_lines.ts";

const MOST_LINES = 1500;

/** What an edit added and removed, without the lines that it only repeats to find its place. */
export function changedLines(changes: readonly FileChange[]): Content {
  const lines: string[] = [];
  let added = 0, removed = 0;
  for (const change of changes) {
    const before = linesOf(change.before), after = linesOf(change.after);
    const gone = lacking(before, after), come = lacking(after, before);
    added += come.length;
    removed += gone.length;
    if (lines.length > MOST_LINES) continue;
    lines.push(...tidied(come), ...tidied(gone).map((line) => REMOVED + line));
  }
  return { lines, tally: [added && `+${added}`, removed && `-${removed}`].filter(Boolean).join(" ") || undefined };
}

function linesOf(text: string): string[] {
  return text ? text.trimEnd().split("\n").map((line) => line.trim()) : [];
}

/** Those of `lines` that have no equal among `others`, each of which counts once. */
function lacking(lines: readonly string[], others: readonly string[]): string[] {
  const spare = new Map<string, number>();
  for (const line of others) spare.set(line, (spare.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const count = spare.get(line) ?? 0;
    spare.set(line, count - 1);
    return count <= 0;
  });
}

function tidied(lines: readonly string[]): string[] {
  return lines.slice(0, MOST_LINES).filter(saysAnything).map((line) => tidy(line).replace(/ ?[{;,]$/, ""));
}
