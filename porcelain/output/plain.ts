// deno-lint-ignore-file no-control-regex

// Colour and cursor sequences go whole, or their parameters would be left behind as litter.
const SEQUENCES = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)/g;
// Controls other than tab and newline, and the marks that reorder text.
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Transcript text made safe for a terminal. Tabs and newlines stay. */
export function plain(text: string): string {
  return text.replace(SEQUENCES, "").replace(CONTROLS, "");
}

/** Transcript text made safe for one line of a terminal. */
export function plainLine(text: string): string {
  return plain(text).replace(/\s+/g, " ").trim();
}

/** The first line keeps its indent. */
export function withoutBlankEnds(text: string): string {
  return text.trimEnd().replace(/^\s*\n/, "");
}
