import type { FileChange } from "../../model/block.ts";
import { secretsIn } from "../../secrets/secrets_in.ts";
import { type Content, REMOVED } from "../entry.ts";
import { saysAnything, tidy } from "./text_lines.ts";

/** So many characters of excerpt are chosen from one changed line. */
const ROOM_PER_LINE = 2;
/** Among up to this many added lines, the one that replaced a removed line is looked for. */
const FEW_LINES = 20;
/** A shorter line of a comment has ended by itself. */
const WRAPPED_COMMENT = 60;
const LINE_COMMENT = /^(?:\/\/+!?|\/?\*+(?= |$)|#(?= [A-Za-z]))\s*(.*?)\s*(?:\*\/)?$/;

/** What an edit added and removed, without the lines that it only repeats to find its place. */
export function changedLines(changes: readonly FileChange[], room: number): Content {
  const lines: string[] = [], most = room / ROOM_PER_LINE;
  let added = 0, removed = 0;
  for (const change of changes) {
    const before = linesOf(change.before), after = linesOf(change.after);
    const gone = lacking(before, after), come = lacking(after, before);
    added += come.length;
    removed += gone.length;
    if (lines.length > most) continue;
    const shown = tidied(come.slice(0, most)),
      replaced = shown.length <= FEW_LINES && gone.length <= FEW_LINES ? shown.map((line) => line.split(" ")) : [];
    lines.push(...shown, ...tidied(gone.slice(0, most / 4)).flatMap((line) => removal(line, replaced) ?? []));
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

/** A sentence that runs over several lines of a comment becomes one line. */
function tidied(lines: readonly string[]): string[] {
  const tidied: string[] = [];
  let inComment = false;
  for (const line of lines.filter(saysAnything).map(tidy)) {
    const words = LINE_COMMENT.exec(line)?.[1], isHash = line.startsWith("#");
    if (words === undefined) tidied.push(line.replace(/ ?[{;,]$/, ""));
    else if (words.startsWith("@")) continue;
    else if (inComment) tidied[tidied.length - 1] += ` ${words}`;
    else tidied.push(isHash ? line : `// ${words}`);
    inComment = words !== undefined && !isHash && words.length > WRAPPED_COMMENT && !words.endsWith(".");
  }
  return tidied;
}

/** What is worth saying of a removed line, given the words of each added one: all of it, or only the words that its replacement lacks. */
function removal(line: string, added: readonly string[][]): string | undefined {
  const words = line.split(" ");
  for (const other of added) {
    const start = sharedStart(words, other),
      end = sharedStart(words.slice(start).reverse(), other.slice(start).reverse());
    const own = words.slice(start, words.length - end).join(" ");
    if (own.length > line.length / 2) continue;
    // A secret is known by the words around it.
    if (own && secretsIn(line).length) break;
    return saysAnything(own) ? `${REMOVED}${start ? "…" : ""}${own}${end ? "…" : ""}` : undefined;
  }
  return REMOVED + line;
}

function sharedStart(words: readonly string[], others: readonly string[]): number {
  const differing = words.findIndex((word, at) => word !== others[at]);
  return differing < 0 ? words.length : differing;
}
