/** The tag around what pare adds to a conversation. It keeps a note from being taken for the user's words. */
export const NOTE_TAG = "pare-note";

export function wrapNote(text: string): string {
  return `<${NOTE_TAG}>\n${text.replace(/<(?=\/?pare-note)/g, "‹")}\n</${NOTE_TAG}>`;
}

export function isNote(text: string): boolean {
  return text.startsWith(`<${NOTE_TAG}>`);
}

/** How a stub's last line starts. */
export const STUB_MARK = "[pare removed ";

export function isStub(text: string): boolean {
  return text.includes(STUB_MARK, text.length - 300);
}

/** What `repair` puts where a result is missing or empty. */
export const MISSING_RESULT = "[pare: no output was recorded for this call]";

/** What opens a conversation whose first prompt is gone. */
export const MISSING_OPENING: string = wrapNote("The start of this conversation was removed.");

/** How a fork's title starts. */
export const EDITED = "[edited] ";
