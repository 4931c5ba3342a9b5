import type { Place, Session } from "../model/session.ts";
import { stepAt } from "../model/steps.ts";
import { chooseLines } from "./excerpt/choose_lines.ts";
import { scoreOutput, scoreReport } from "./excerpt/scores.ts";
import { textLines } from "./excerpt/text_lines.ts";
import { outputOf, withRelativePaths } from "./output_of.ts";

/** The most telling lines of a result, in about `length` characters. */
export function excerptOf(session: Session, place: Place, length: number): string {
  const call = stepAt(session, place.message, place.at)?.call;
  const score = call?.block.use === "delegate" || place.block.use === "delegate" ? scoreReport : scoreOutput;
  return chooseLines(textLines(withRelativePaths(session, outputOf(session, place)), length), length, score).join("\n");
}
