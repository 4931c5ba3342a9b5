import type { Block } from "../model/block.ts";
import type { Edit } from "../model/edit.ts";
import { wrapNote } from "../model/note.ts";
import { referenceTo, tagOf } from "../model/reference.ts";
import type { Session } from "../model/session.ts";
import { placesOfStep, resultOf, type Step, threadSteps } from "../model/steps.ts";
import type { WantedAddition } from "./place_additions.ts";
import { subjectOf } from "./stub_text.ts";

/** Said once, in the first note. */
export const FIRST_HEADING: string =
  "To save context, pare folded older tool calls into lists like this. They did run. " +
  "`pare recall REF` in the shell prints one with its result; REF is at the end of its line. " +
  "Read a file again before you edit it.";

/** What a note says of a folded step. It has nothing from the result, which anyone may have written. */
export function foldSubject(session: Session, step: Step): string {
  const subject = step.call ? subjectOf(session, step.call) : "a result without its call";
  return resultOf(step)?.block.failed ? `${subject} (failed)` : subject;
}

/** For each turn that has folded steps, the note that lists them. */
export function foldNotes(session: Session, edits: readonly Edit[]): WantedAddition[] {
  const folds = new Set<Block>(), tag = tagOf(session.id);
  for (const { op, index, block = 0 } of edits) if (op === "fold") folds.add(session.messages[index].blocks[block]);
  const folded = threadSteps(session).filter((step) => folds.has(placesOfStep(step)[0].block));
  const turns = Map.groupBy(folded, (step) => placesOfStep(step).at(-1)!.message.turn);
  return [...turns.values()].map((steps, number) => {
    const lines = steps.map((step) =>
      `${foldSubject(session, step)} ${referenceTo(tag, resultOf(step) ?? step.call!)}`
    );
    const text = wrapNote([number ? "Folded:" : FIRST_HEADING, ...lines].join("\n"));
    return { after: placesOfStep(steps.at(-1)!).at(-1)!.message, addition: { kind: "note", text } };
  });
}
