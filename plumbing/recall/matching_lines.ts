/** A line of a text, cut to what lies around its first match. */
export type MatchedLine = {
  /** From 1. */
  readonly line: number;
  readonly text: string;
  /** How many of the words it has. */
  readonly words: number;
};

const LINE_LENGTH = 200;
const MOST_WORDS = 16;
const MOST_PARTS = 12;
/** The lines shown before and after a match. */
const CONTEXT = 2;

/** A pattern for each word, in any case. Words in double quotes stay together. */
export function patternsOf(words: string): RegExp[] {
  const distinct = new Set(
    Array.from(words.matchAll(/"([^"]+)"|\S+/g), ([word, phrase]) => (phrase ?? word).toLowerCase()),
  );
  return [...distinct].slice(0, MOST_WORDS).map((word) => new RegExp(RegExp.escape(word), "gi"));
}

/** The lines of `text` that have any of the words. */
export function matchedLines(text: string, patterns: readonly RegExp[]): MatchedLine[] {
  return text.split("\n").flatMap((line, at) => {
    const starts = patterns.map((pattern) => line.search(pattern)).filter((start) => start >= 0);
    return starts.length ? { line: at + 1, text: around(line, Math.min(...starts)), words: starts.length } : [];
  });
}

/** Up to `most` of these lines that have the most words, in their order. Of equals, the earlier is better. */
export function bestLines<Line extends MatchedLine>(lines: readonly Line[], most: number): Line[] {
  const best = new Set(lines.toSorted((a, b) => b.words - a.words).slice(0, most));
  return lines.filter((line) => best.has(line));
}

/** The best lines of `text` with those around them, numbered as `grep -n` does, and how many more lines match. */
export function matchingParts(text: string, words: string): string {
  const all = matchedLines(text, patternsOf(words)), lines = text.split("\n");
  const best = new Map(bestLines(all, MOST_PARTS).map(({ line, text }) => [line, text]));
  const shown: string[] = [];
  let last = 0;
  for (const line of best.keys()) {
    const from = Math.max(last + 1, line - CONTEXT), to = Math.min(lines.length, line + CONTEXT);
    if (last && from > last + 1) shown.push("--");
    for (let at = from; at <= to; at++) {
      shown.push(best.has(at) ? `${at}: ${best.get(at)}` : `${at}- ${around(lines[at - 1], 0)}`);
    }
    last = to;
  }
  if (all.length > best.size) shown.push(`[${all.length - best.size} more lines match]`);
  return shown.join("\n");
}

function around(line: string, position: number): string {
  if (line.length <= LINE_LENGTH) return line.trimEnd();
  const from = Math.max(0, Math.min(position - LINE_LENGTH / 4, line.length - LINE_LENGTH)), to = from + LINE_LENGTH;
  return `${from ? "…" : ""}${line.slice(from, to).toWellFormed()}${to < line.length ? "…" : ""}`;
}
