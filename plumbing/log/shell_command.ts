/** What a shell command is for, if all that it does is look at files. */
export interface Lookup {
  readonly kind: "read" | "search";
  readonly names: readonly string[];
}

const READERS = new Set(["cat", "nl", "head", "tail", "sed", "bat", "Get-Content"]);
const SEARCHERS = new Set(["rg", "grep", "egrep", "ag", "Select-String"]);
const LISTERS = new Set(["ls", "find", "fd", "tree", "Get-ChildItem"]);
const FILTERS = new Set([...READERS, ...SEARCHERS, "sort", "uniq", "cut", "echo", "printf", "pwd", "true", "cd"]);
/** Options of a search whose value is the next word. */
const TAKES_VALUE = /^(?:-[ABCgmtT]|--(?:glob|type|include|exclude))$/;
const WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'\\|&;])+|[|&;\n]+/gs;
const GIT_SUMMARY = /^(?:--(?:\w*stat|name-|check|quiet|exit-code|no-patch)|-s$|\d?>)/;
const WRITES = /^(?:\d?>|<<|-(?:delete|exec)|--in-place)|\$\(/;

/** A command without what says nothing of its purpose: long settings, a change of folder, staging, and how its output is cut. */
export function plainCommand(command: string): string {
  return command.trim()
    .replace(
      /(?<=^|\n|; |&& )(?:(?:env |export )?[A-Z_]+=[^\s$`()]{24,}(?: &&|;)?\s+|set -[a-z]+(?: pipefail)?;?\s+)+/g,
      "",
    )
    .replace(/^cd (?:"[^"]*"|\S+) ?(?:&&|;|\n)\s*/, "")
    .replace(/ 2>(?:&1|\/dev\/null)/g, "")
    .replace(/ \| (?:head|tail)(?: -n)? -?\d+(?=$|;| &&|\n)/g, "")
    .replace(/^git add [^&\n]*(?:&& |\n)(?=git commit)/, "")
    .replace(/"\$\(cat <<'?\w+'?\n/, '"');
}

/** Commands on several lines, so that they can still be told apart on one. */
export function withSemicolons(command: string): string {
  if (!command.includes("\n") || command.includes("<<")) return command;
  return command.replace(
    /"(?:\\.|[^"\\])*"?|'[^']*'?|(?<![\\&|;])\n+/gs,
    (found) => found.startsWith("\n") ? "; " : found,
  );
}

/** Agents that have only a shell read and search with it. */
export function lookupOf(command: string): Lookup | undefined {
  const files: string[] = [], patterns: string[] = [];
  for (const { words: [program, ...rest], piped } of simpleCommands(command)) {
    if (program === "git" && showsContent(rest)) {
      patterns.push(["git", rest[0], rest.at(-1)].join(" "));
      continue;
    }
    if (!FILTERS.has(program) && !LISTERS.has(program)) return undefined;
    if (rest.some((word) => WRITES.test(word) || (program === "sed" && /^-\w*i/.test(word)))) return undefined;
    if (piped) continue;
    const operands = rest.filter((word, at) => !word.startsWith("-") && !TAKES_VALUE.test(rest[at - 1] ?? ""))
      .map(unquoted);
    if (READERS.has(program)) {
      files.push(...operands.slice(program === "sed" ? 1 : 0).filter((word) => /\D/.test(word)));
    } else if (SEARCHERS.has(program)) patterns.push(operands[0] ?? rest.join(" "));
    else if (LISTERS.has(program)) patterns.push([program, ...operands].join(" "));
  }
  if (patterns.length) return { kind: "search", names: [...patterns, ...files] };
  return files.length ? { kind: "read", names: [...new Set(files)] } : undefined;
}

function showsContent([action, ...rest]: readonly string[]): boolean {
  return (action === "diff" || action === "show") && rest.length > 0 && !rest.some((word) => GIT_SUMMARY.test(word));
}

function simpleCommands(command: string): { words: string[]; piped: boolean }[] {
  const commands = [{ words: [] as string[], piped: false }];
  for (const word of command.match(WORD) ?? []) {
    if (/^[|&;\n]/.test(word)) commands.push({ words: [], piped: word === "|" });
    else commands.at(-1)!.words.push(word);
  }
  return commands.filter(({ words }) => words.length);
}

function unquoted(word: string): string {
  return word.replace(/^(["'])(.*)\1$/s, "$2");
}

/** Whether a command leaves something that outlasts the session, so that its outcome is asked about long after. */
export function isMilestone(command: string): boolean {
  return /\b(?:git (?:commit|push|merge|rebase|cherry-pick|tag|revert)|(?:pr|mr|issue|release) (?:create|merge|close)|publish|deploy)\b/
    .test(command);
}

/** Whether a command is run to learn if the code is sound, so that the lack of errors is its outcome. */
export function isCheck(command: string): boolean {
  return /(?<![\w/.-])(?:\w*(?:test|check|lint)s?|build|vet|make|tsc|mypy|ruff|clippy|jest|rspec|verify|compile)(?![\w/.])/
    .test(command.replace(/"[^"]*"?|'[^']*'?/g, ""));
}

const COMMIT = /git commit [^\n"]{0,100}-m "(?:\$\(cat <<'?(\w+)'?\n([^]*?)\n\s*\1|((?:[^"\\]|\\.)*))/;
const LONGEST_COMMIT = 20_000;
const TRAILER = /^(?:[\w-]+-[Bb]y: |.{0,3}Generated with ).*/gm;

/** The message of the commit that a call makes. It is the model's own account of a piece of work. */
export function commitMessage(input: string): string | undefined {
  const [, , inHeredoc, quoted] = COMMIT.exec(input.slice(0, LONGEST_COMMIT)) ?? [];
  return (inHeredoc ?? quoted)?.replace(TRAILER, "").trim();
}
