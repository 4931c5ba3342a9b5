import type { Place, Session } from "../model/session.ts";
import { stepAt } from "../model/steps.ts";
import { outputLines } from "./entries_of.ts";
import { chooseLines } from "./excerpt/choose_lines.ts";
import { scoreOutput, scoreReport } from "./excerpt/scores.ts";

/** The most telling lines of a result, in about `length` characters. */
export function excerptOf(session: Session, place: Place, length: number): string {
  const call = stepAt(session, place.message, place.at)?.call;
  const score = call?.block.use === "delegate" || place.block.use === "delegate" ? scoreReport : scoreOutput;
  return chooseLines(outputLines(session, [place], length), length, score).join("\n");
}
