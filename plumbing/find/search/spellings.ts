import { byteText } from "../listing/line_reader.ts";

/** What folds to these, apart from their upper case. */
const ALSO_WRITTEN: Readonly<Record<string, readonly string[]>> = {
  i: ["İ", "ı"],
  s: ["ß", "ẞ"],
  ss: ["ß", "ẞ"],
  σ: ["ς"],
  μ: ["µ"],
};

/**
 * For each letter of a folded word, the bytes that can stand for it in a JSON string, read as Latin-1: in any case, with
 * its accents in either encoding, and escaped in any way, also inside JSON that is itself in a string.
 */
export function spellingsOf(word: string): string[][] {
  return word.match(/ss|./gsu)!.map((letter) => {
    const forms = [letter, letter.toUpperCase(), ...ALSO_WRITTEN[letter] ?? []];
    const written = forms.flatMap((form) => [form, form.normalize("NFD")]).flatMap(escapings);
    const nested = written.flatMap((text) => [text, quoted(text)]);
    return [...new Set(nested.map((text) => byteText(new TextEncoder().encode(text))))];
  });
}

function escapings(text: string): string[] {
  const usual = quoted(text);
  return [usual, usual.replace("/", "\\/"), usual.replace(/[^ -~]/g, escaped), text.replace(/[^]/g, escaped)];
}

function quoted(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

function escaped(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
