import { unwrapNote } from "../model/note.ts";
import { type Action, noContent } from "./entry.ts";

const HEADING = /^(?:Folded:\n|To save context, pare folded older tool calls into lists like this\..*\n)/;
const NAMES = /^Names from the folded calls\. /;
const LINE = /^(.*?)( \(failed\))?((?: \d{6}:\d+[a-z]{3})+)$/;

/** Whether a note holds nothing but what a trim by pare 0.1 wrote: folded steps, and names. */
export function isList(note: string): boolean {
  return paragraphsOf(note).every((paragraph) => HEADING.test(paragraph) || NAMES.test(paragraph));
}

/** The steps that such a note lists. Its names came from tool output, and are left behind. */
export function readList(note: string): Action[] {
  const lines = paragraphsOf(note).filter((paragraph) => HEADING.test(paragraph)).flatMap((list) => list.split("\n"));
  return lines.flatMap((line) => {
    const [, subject, failed, references] = LINE.exec(line) ?? [];
    if (!references) return [];
    return references.trim().split(" ").map((reference): Action => (
      { kind: "other", subject, reference, outcome: failed ? "failed" : "unknown", steps: 1, content: noContent }
    ));
  });
}

function paragraphsOf(note: string): string[] {
  return unwrapNote(note).split("\n\n");
}
