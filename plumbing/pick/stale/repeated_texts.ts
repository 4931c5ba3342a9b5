import { blockText, threadPlaces } from "../../model/bodies.ts";
import type { Place, Session } from "../../model/session.ts";
import { resultOf, type Step } from "../../model/steps.ts";
import { type Cut, cutOf } from "./cut.ts";

/** A shorter text costs little more than its stub. */
const LEAST_TOKENS = 150;
/** A text is compared with this many of the later ones. */
const MOST_COMPARED = 30;

/**
 * Stubs for the instructions and plans that the fork would hold twice. A stub keeps the opening up to the last line
 * that the other copy lacks, so no word is lost.
 */
export function repeatedTexts(session: Session, lasting: ReadonlySet<Step>): Cut[] {
  const steps = [...lasting].filter((step) => step.call?.block.use === "plan" || step.call?.block.use === "load");
  const results = new Set(steps.map((step) => resultOf(step)?.block));
  const plans = steps.flatMap(({ call }) => call?.block.use === "plan" ? [linesOf(blockText(session, call))] : []);
  const isStanding = ({ block, message }: Place): boolean =>
    results.has(block)
      ? block.use === undefined
      : block.kind === "injected" && !message.fixed && (block.use ?? "skill") === "skill";
  const later: Set<string>[] = [], cuts: Cut[] = [];
  for (const place of threadPlaces(session).toReversed()) {
    if (place.block.textTokens < LEAST_TOKENS || place.block.stubbed || !isStanding(place)) continue;
    const text = blockText(session, place), others = [...plans, ...later.slice(-MOST_COMPARED)];
    const keep = Math.min(text.length, ...others.map((other) => ownLength(text, other)));
    if (keep < text.length / 2) cuts.push(cutOf(place, { op: "stub", keep }, "repeated"));
    else later.push(linesOf(text));
  }
  return cuts;
}

function linesOf(text: string): Set<string> {
  return new Set(text.split("\n").map((line) => line.trim()));
}

/** The length of `text` up to the end of its last line that `other` lacks. */
function ownLength(text: string, other: ReadonlySet<string>): number {
  const lines = text.split("\n"), last = lines.findLastIndex((line) => line.trim() && !other.has(line.trim()));
  return lines.slice(0, last + 1).join("\n").length;
}
