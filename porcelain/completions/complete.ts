import { type Command, type Flag, flagName } from "../cli/command.ts";
import { loadCommand, SUMMARIES } from "../cli/routes.ts";

export type CompletionWord = readonly [word: string, description: string];

/** The words that could stand under the cursor, or a request that the shell offer file names. */
type Completion = readonly CompletionWord[] | "files";

const HELP: CompletionWord = ["--help", "Show the help"];

function startingWith(prefix: string, candidates: readonly CompletionWord[]): CompletionWord[] {
  return candidates.filter(([word]) => word.startsWith(prefix));
}

function flagsOf({ flags }: Command): CompletionWord[] {
  return [...Object.entries(flags).map(([key, { brief }]): CompletionWord => [flagName(key), brief]), HELP];
}

async function completeValue(expected: string, prefix: string): Promise<Completion> {
  if (expected.includes("|")) return startingWith(prefix, expected.split("|").map((choice) => [choice, ""]));
  if (["FILE", "PATH", "ID"].includes(expected)) return "files";
  if (!["SESSION", "FORK", "OTHER"].includes(expected)) return [];
  const sessions = /^[\w-]*$/.test(prefix)
    ? await (await import("./session_candidates.ts")).sessionCandidates(prefix)
    : [];
  return sessions.length ? sessions : "files";
}

/** Completes the last of `words`, which are those after `pare` up to the cursor. */
export async function complete(words: readonly string[]): Promise<Completion> {
  const [name, ...before] = words.slice(0, -1), current = words.at(-1) ?? "";
  if (name === undefined && current.startsWith("-")) {
    return startingWith(current, [HELP, ["--version", "Show the version"]]);
  }
  if (name === undefined || (name === "help" && !before.length)) return startingWith(current, [...SUMMARIES]);
  if (!SUMMARIES.has(name)) return [];
  const command = await loadCommand(name);
  const [, flag, value] = /^(--[\w-]+)=(.*)/s.exec(current) ?? [];
  if (flag) {
    const values = await completeValue(expectedAt(command, [flag]), value);
    return values === "files" ? values : values.map(([word, description]) => [`${flag}=${word}`, description]);
  }
  if (current.startsWith("-")) return startingWith(current, flagsOf(command));
  // Bash splits `--tool=pi` into three words.
  return await completeValue(expectedAt(command, before.filter((word) => word !== "=")), current.replace(/^=$/, ""));
}

/** The flag that `word` names, in its long or its short form. */
function findFlag({ flags }: Command, word: string): Flag<unknown> | undefined {
  return Object.entries(flags).find(([key, { alias }]) => word === flagName(key) || (alias && word === `-${alias}`))
    ?.[1];
}

/** What a command takes after `words`, as its help names it: `SESSION`, `FILE`, `turn|pair`. Empty if nothing. */
function expectedAt(command: Command, words: readonly string[]): string {
  let position = 0, awaited: string | undefined;
  for (const word of words) {
    if (awaited) awaited = undefined;
    else if (word.startsWith("-")) awaited = findFlag(command, word)?.placeholder;
    else position++;
  }
  const names = command.args.replace(/[[\]]/g, "").split(" ");
  const name = names[position] ?? (names.at(-1)!.endsWith("...") ? names.at(-1)! : "");
  return awaited ?? name.replace("...", "");
}
