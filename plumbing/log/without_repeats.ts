import type { LogLine } from "./entry.ts";

/** The folders of a path, as far as its last slash. */
const FOLDER = /(?<![\w:/\\.…~@-])(?:[A-Za-z]:|[\w.~-]*)(?:[\\/][\w.@~-]+){2,}(?=[\\/])/g;
const LONG_FOLDER = 36;
/** A commit's title, in its command or after its hash. */
const TITLE = /(?<=git commit [^"]{0,40}-a?m "|\b[\da-f]{7,40}\]? (?:\([^()]*\) )?)[^(\s].{35,}/;
const [TITLE_KEY, TITLE_OPENING] = [36, 24];

/** Shortens what the logs of a session have said before: a commit's message, and a long folder. It is given lines in order. */
export class Repeats {
  readonly #folders = new Set<string>();
  readonly #titles = new Set<string>();

  without(line: LogLine): LogLine {
    if (!("excerpt" in line) || line.kind === "prompt" || line.kind === "answer") return line;
    const subject = this.#withoutFolders(line.kind === "run" ? this.#withoutTitle(line.subject) : line.subject);
    if (line.kind !== "run") return subject === line.subject ? line : { ...line, subject };
    return { ...line, subject, excerpt: line.excerpt.map((text) => this.#withoutFolders(this.#withoutTitle(text))) };
  }

  #withoutTitle(text: string): string {
    if (text.length < TITLE_KEY) return text;
    return text.replace(TITLE, (title) => {
      const key = title.slice(0, TITLE_KEY), isKnown = this.#titles.has(key);
      this.#titles.add(key);
      return isKnown ? `${title.slice(0, TITLE_OPENING)}…` : title;
    });
  }

  #withoutFolders(text: string): string {
    if (text.length < LONG_FOLDER) return text;
    return text.replace(FOLDER, (folder) => {
      if (folder.length < LONG_FOLDER) return folder;
      const isKnown = this.#folders.has(folder);
      this.#folders.add(folder);
      return isKnown ? `…/${folder.split(/[\\/]/).at(-1)}` : folder;
    });
  }
}
