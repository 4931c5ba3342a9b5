import { NOTE_TAG } from "./note.ts";

/** How the text inside a log's tag starts. */
export const LOG_OPENING = "pare folded ";

export function startsAsLog(text: string): boolean {
  return text.startsWith(`<${NOTE_TAG}>\n${LOG_OPENING}`);
}

/** The text inside a note's tag. A client may have added something after it. */
export function unwrapNote(note: string): string {
  return note.slice(`<${NOTE_TAG}>\n`.length).split(`\n</${NOTE_TAG}>`, 1)[0];
}
