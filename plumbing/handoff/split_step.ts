import { unwrapNote, wrapNote } from "../model/note.ts";
import type { Carried } from "./carried_work.ts";

/** A step whose result has at most `longest` bytes, or else several with the same call and the same first line. */
export function splitStep(addition: Carried, longest: number = Infinity): Carried[] {
  if (addition.kind !== "step" || Buffer.byteLength(addition.output) <= longest) return [addition];
  const note = unwrapNote(addition.output), [heading] = note.split("\n", 1);
  const outputOf = (text: string, part: number): string => wrapNote(`${heading} Part ${part}.\n${text}`);
  const room = new Uint8Array(longest - Buffer.byteLength(outputOf("", note.length))), steps: Carried[] = [];
  for (let rest = note.slice(heading.length + 1); rest;) {
    const { read } = new TextEncoder().encodeInto(rest, room), lineEnd = rest.lastIndexOf("\n", read - 1) + 1;
    const end = read < rest.length && lineEnd > read / 2 ? lineEnd : read;
    steps.push({ ...addition, output: outputOf(rest.slice(0, end), steps.length + 1) });
    rest = rest.slice(end);
  }
  return steps;
}
