import { blockText, threadPlaces } from "../../model/bodies.ts";
import type { Message, Place, Session } from "../../model/session.ts";
import { resultOf, type Step } from "../../model/steps.ts";
import { linesOfMessage, ownLines } from "../../plan/stub_text.ts";
import { type Cut, cutOf } from "./cut.ts";

/** A shorter text costs little more than its stub. */
const LEAST_TOKENS = 150;
/** A text is compared with this many prompts and plans, and about as many later texts. */
const MOST_COMPARED = 30;

/** Stubs for the instructions and plans that the fork would hold twice. Each keeps the lines that the other copy lacks. */
export function repeatedTexts(session: Session, lasting: ReadonlySet<Step>): Cut[] {
  const steps = [...lasting].filter(({ call }) => call?.block.use === "plan" || call?.block.use === "load");
  const results = new Set(steps.map((step) => resultOf(step)?.block));
  const long = threadPlaces(session).filter(({ block }) => block.textTokens >= LEAST_TOKENS && !block.stubbed);
  const candidates = long.filter(({ block, message }) => {
    if (results.has(block)) return block.use === undefined;
    return block.kind === "injected" && !message.fixed && (block.use === undefined || block.use === "skill");
  });
  if (!candidates.length) return [];
  const copyOf = ({ message }: Place): Copy => ({ message, lines: linesOfMessage(session, message) });
  const plans = steps.flatMap(({ call }) => call?.block.use === "plan" ? call : []);
  const kept = [...long.filter(({ block }) => block.kind === "prompt"), ...plans].slice(-MOST_COMPARED).map(copyOf);
  const cuts: Cut[] = [];
  for (const place of candidates.reverse()) {
    const text = blockText(session, place);
    const other = kept.slice(-2 * MOST_COMPARED).findLast(({ message, lines }) =>
      message !== place.message && ownLines(text, lines).length < text.length / 3
    );
    if (other) cuts.push(cutOf(place, { op: "stub", repeats: other.message.index }, "repeated"));
    else kept.push(copyOf(place));
  }
  return cuts;
}

interface Copy {
  readonly message: Message;
  readonly lines: ReadonlySet<string>;
}
