/** The tag around what pare adds to a conversation. It keeps a note from being taken for the user's words. */
export const NOTE_TAG = "pare-note";

/** The tags by which a model tells who speaks. It reads them in any case and spacing. */
const TRUSTED_TAGS = /pare[\W_]?note|system[\W_]?(?:reminder|message|prompt|warning)|function_(?:calls|results)/;

/** How the text inside a log's tag starts. */
export const LOG_OPENING = "pare folded ";

/** `text` with `‹` for the `<` of each tag that could pass for pare's or the client's, and of the tag `own`. */
export function defused(text: string, own?: string): string {
  const names = own ? `${TRUSTED_TAGS.source}|${own}` : TRUSTED_TAGS.source;
  return text.includes("<")
    ? text.replace(new RegExp(`<(?=[\\s/\\u200b-\\u200f\\u2060]{0,20}(?:${names}))`, "gi"), "‹")
    : text;
}

export function wrapNote(text: string): string {
  return `<${NOTE_TAG}>\n${defused(text)}\n</${NOTE_TAG}>`;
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
export const FOLDED_OPENING: string = wrapNote("The start of this conversation is folded into a log.");

const REMOVAL_LEAD = "The user removed some messages here, and left this note:\n";
/** How the lists of folded calls and of names start, which pare 0.1 put into notes. */
const OLD_LIST = /^(?:To save context, pare folded older tool calls|Folded:\n|Names from the folded calls\.)/;

/** What the user wants the agent to know of messages that are gone. */
export function removalNote(text: string): string {
  return REMOVAL_LEAD + text.trim().toWellFormed();
}

/** The user's own words, if this is a note that they left in place of some messages. */
export function userWordsOf(note: string): string | undefined {
  return note.startsWith(`<${NOTE_TAG}>\n${REMOVAL_LEAD}`) ? wordsOfNote(note) : undefined;
}

/** What a note says to a person who reads the session, if anything. */
export function wordsOfNote(note: string): string | undefined {
  const words = note.trimEnd().slice(`<${NOTE_TAG}>\n`.length, -`\n</${NOTE_TAG}>`.length);
  return isNote(note) && !OLD_LIST.test(words) ? words.replace(REMOVAL_LEAD, "") : undefined;
}

export function startsAsLog(text: string): boolean {
  return text.startsWith(`<${NOTE_TAG}>\n${LOG_OPENING}`);
}

/** The text inside a note's tag. A client may have added something after it. */
export function unwrapNote(note: string): string {
  return note.slice(`<${NOTE_TAG}>\n`.length).split(`\n</${NOTE_TAG}>`, 1)[0];
}
