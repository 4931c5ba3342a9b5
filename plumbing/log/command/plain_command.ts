const LONG_SETTINGS =
  /(?<=^|\n|; |&& )(?:(?:env |export )?[A-Z_]+=[^\s$`()]{24,}(?: &&|;)?\s+|set -[a-z]+(?: pipefail)?;?\s+)+/g;
const CHANGE_OF_FOLDER = /^cd (?:"[^"]*"|\S+) ?(?:&&|;|\n)\s*/;
const CUT_OUTPUT = / 2>(?:&1|\/dev\/null)| \| (?:head|tail)(?: -n)? -?\d+(?=$|;| &&|\n)/g;
const STAGING = /^git add [^&;|\n]*(?:&& |\n)(?=git commit)/;
/** A commit's message in a here-document, and the trailers at its end. */
const MESSAGE = /"\$\(cat <<'?(\w+)'?\n([^]*?)\n\s*\1\s*\)"/;
const TRAILER = /\s*^(?:[\w-]+-[Bb]y: |.{0,3}Generated with )[^\n"]*/gm;
const LINE_END = /"(?:\\.|[^"\\])*"?|'[^']*'?|(?<![\\&|;])\n+/gs;
const LONGEST = 4000;

/** A command as a log names it: without long settings, a change of folder, staging, and how its output is cut. */
export function plainCommand(command: string): string {
  const plain = command.slice(0, LONGEST).trim().replace(LONG_SETTINGS, "").replace(CHANGE_OF_FOLDER, "")
    .replace(CUT_OUTPUT, "").replace(STAGING, "");
  if (!plain.includes("\n")) return plain;
  const unwrapped = plain.replace(MESSAGE, '"$2"').replace(TRAILER, "");
  // Commands on several lines must still be told apart on one.
  return plain.includes("<<") ? unwrapped : unwrapped.replace(LINE_END, (found) => found[0] === "\n" ? "; " : found);
}
