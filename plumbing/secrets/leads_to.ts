import { DOUBTFUL_PIECE, SHORTEST_PIECE } from "./judge_match.ts";
import type { Needle } from "./needles.ts";
import { GRAM, type Sieve } from "./sieve.ts";
import { unescaped } from "./unescaped.ts";

/** What a sieve needs to find a needle. */
export interface Lead extends Pick<Sieve, "gram" | "shortest" | "enough"> {
  readonly word: string;
}

/** A sieve looks only so far around a stretch, so it is never asked for more. */
const MOST_NEAR = 16;
/** Few, so that needles share their sieves. */
const STRETCH_LENGTHS = [SHORTEST_PIECE, 8, 5];

export function literalLead(word: string): Lead {
  const shortest = Math.min(unescaped(word).text.length, SHORTEST_PIECE);
  return { word, gram: Math.min(GRAM, shortest), shortest, enough: shortest };
}

/** The needle as it is leads to it and to a piece that was cut off. Its runs lead to it in any other spelling. */
export function leadsTo({ text, runs, telling }: Needle): Lead[] {
  const [longest = "", ...others] = runs.toSorted((a, b) => b.length - a.length);
  if (longest.length < 2) return [literalLead(text)];
  // A colour code or a line's end may halve the longest run, or cut less than a gram off one.
  const inRuns = runs.filter(({ length }) => length >= GRAM).join("").length - (GRAM - 1);
  if (inRuns < GRAM) {
    const isRare = (run: string): boolean => /[A-Z\d]/.test(run) && run.length >= Math.min(3, longest.length);
    return [literalLead(text), literalLead([longest, ...others].find(isRare) ?? longest)];
  }
  const shortest = STRETCH_LENGTHS.find((length) => length <= Math.ceil(longest.length / 2)) ?? GRAM;
  const enough = Math.min(inRuns, shortestCounted(telling.at(-1)!));
  const byRuns = { word: text, gram: GRAM, shortest, enough: Math.max(shortest, enough) };
  return enough > SHORTEST_PIECE ? [byRuns, literalLead(text)] : [byRuns];
}

/** The fewest letters and digits for which `judgeMatch` has a verdict, apart from a piece that was cut off. */
function shortestCounted(telling: number): number {
  if (telling < DOUBTFUL_PIECE) return MOST_NEAR;
  return telling < 2 * SHORTEST_PIECE ? DOUBTFUL_PIECE : SHORTEST_PIECE;
}
