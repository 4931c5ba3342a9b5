import { type SimpleCommand, unquoted } from "./simple_commands.ts";

/** A test that is quicker than parsing. */
export const MAY_WRITE: RegExp = /[^&2]> ?[^&\s]|\btee |\b(?:sed|perl) -/;
/** A plain path that is neither a device nor temporary. */
const LASTING_PATH = /^(?!\/(?:dev|tmp|private|var)\/|-)[\w./\\:@~+-]*[./][\w./\\@+-]+$/;

/** The files that these commands plainly write: by a redirection, with `tee`, or in place. */
export function writtenFiles(commands: readonly SimpleCommand[]): string[] {
  return commands.flatMap(({ words }) => {
    const redirected = words.flatMap((word, at) =>
      /^>>?$/.test(word) ? words[at + 1] ?? [] : /^>>?(.+)/.exec(word)?.[1] ?? []
    );
    const [program, ...rest] = words, operands = rest.filter((word) => !word.startsWith("-") && unquoted(word) !== "");
    if (program === "tee") return [...redirected, ...operands];
    const isInPlace = (program === "sed" || program === "perl") &&
      rest.some((word) => /^-\w*i\b|^--in-place/.test(word));
    return isInPlace ? [...redirected, ...operands.slice(1).filter((word) => !/^["']/.test(word))] : redirected;
  }).map(unquoted).filter((path) => LASTING_PATH.test(path));
}
