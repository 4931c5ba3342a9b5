/** One program of a shell command. */
export interface SimpleCommand {
  /** With their quotes. */
  readonly words: readonly string[];
  /** The operator that follows it, with `;` for a new line. Empty at the end. */
  readonly next: string;
}

/** Without its closing line, `<<` is a shift or part of a pattern, unless the command was cut short. */
const HERE_DOCUMENT = /(?<!<)<<-? ?(['"]?)(\w+)\1([^\n]*)\n(?:[^]*?\n)??(?:[ \t]*\2(?=\r?\n|\)|$)|.*…$)/g;
const HARMLESS_REDIRECTION = /(?:\d|&)?> ?\/dev\/null\b|\d?>&\d|2>\$null\b|\\\n/g;
const TOKEN = /#[^\n]*|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'\\|&;])+|&&|\|\||[|&;\n]/gs;
const OPERATOR = /^[|&;\n]/;

/** The programs that a shell command runs, without comments, here-documents, and redirections that write no file. */
export function simpleCommands(command: string): SimpleCommand[] {
  const bare = command.replace(HERE_DOCUMENT, "<<$3").replace(HARMLESS_REDIRECTION, " ");
  const commands: SimpleCommand[] = [];
  let words: string[] = [];
  for (const token of bare.match(TOKEN) ?? []) {
    if (token.startsWith("#")) continue;
    if (!OPERATOR.test(token)) words.push(token);
    else if (words.length) {
      commands.push({ words, next: token === "\n" ? ";" : token });
      words = [];
    }
  }
  if (words.length) commands.push({ words, next: "" });
  return commands;
}

export function unquoted(word: string): string {
  return word.replace(/^(["'])(.*)\1$/s, "$2");
}
