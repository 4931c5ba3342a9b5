import { blockText } from "../model/bodies.ts";
import { NOTE_TAG } from "../model/note.ts";
import type { Session } from "../model/session.ts";
import { resultOf, type Step } from "../model/steps.ts";

/** How the text starts of a step that a hand-off made: of a plan, a task list or a reply of the user's, or of any other. */
export const CARRIED_OPENING = "pare carried over ";
export const COPIED_OPENING = "pare copied ";

/** Whether a hand-off wrote this step, with this opening. What `pare recall` itself prints never starts so. */
export function isFromHandoff(session: Session, step: Step, opening: string): boolean {
  const result = resultOf(step);
  if (!result || !/^pare recall \d{6}:\d+[a-z]{3}$/.test(step.call?.block.target ?? "")) return false;
  return blockText(session, result).startsWith(`<${NOTE_TAG}>\n${opening}`);
}
