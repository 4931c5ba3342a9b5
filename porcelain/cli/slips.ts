// Errors for a command line that pare cannot take, each with what was probably meant.
import leven from "leven";
import type { PareError } from "../../plumbing/errors.ts";
import { type Command, flagName, usageError } from "./command.ts";
import { SUMMARIES } from "./routes.ts";

/** What a newcomer may take for a command, and what does that. */
const TASKS = new Map([
  ["share", "`pare read --html` or `--markdown` prints a session to share."],
  ["export", "`pare read --html` or `--markdown` exports a session."],
  ["compact", "`pare trim` writes a smaller fork, and `pare setup` compacts inside the agent."],
  ["restore", "`pare undo` takes back the last edit or removal, and `pare rollback` restores an earlier one."],
]);
/** Other programs' words for pare's commands and flags. */
const SYNONYMS = new Map([
  ["find", "search"],
  ["grep", "search"],
  ["ls", "list"],
  ["open", "read"],
  ["view", "read"],
  ["remove", "rm"],
  ["--md", "--markdown"],
  ["--agent", "--tool"],
  ["--after", "--since"],
  ["--before", "--until"],
]);
const LIKE_SESSION = /^[\da-f-]{6,}$|^ses_|\.jsonl?$/i;
/** Two edits turn a name of up to this many letters into too many others. */
const SHORT_NAME = 4;

export function unknownCommand(typed: string, words: readonly string[]): PareError {
  const cause = `there is no command \`${typed}\``;
  if (TASKS.has(typed)) return usageError(cause, TASKS.get(typed));
  const meant = meantName(typed, [...SUMMARIES.keys()]);
  if (meant) return usageError(`${cause}, did you mean \`${meant}\`?`, "See `pare --help`.");
  if (!LIKE_SESSION.test(typed)) return usageError(cause, "See `pare --help`.");
  const name = words.find((word) => SUMMARIES.has(word)) ?? "read";
  return usageError(cause, `The command comes before the session: pare ${name} ${typed}`);
}

export function unknownFlag(name: string, command: Command, typed: string): PareError {
  const known = Object.keys(command.flags).map(flagName), meant = meantName(typed, known);
  const cause = `there is no flag ${typed}`, help = `See \`pare ${name} --help\`.`;
  if (meant) return usageError(`${cause}, did you mean ${meant}?`, help);
  const hint = command.slipHint?.(typed) ?? (known.length ? `${name} takes ${known.join(", ")}.` : undefined);
  return usageError(cause, hint ? `${hint}\n${help}` : help);
}

/** For more arguments than the `allowed` number. Any of them may be the value of a flag that was left out. */
export function strayArgument(command: Command, args: readonly string[], allowed: number, usage: string): PareError {
  for (const [key, { choices }] of Object.entries(command.flags)) {
    const value = args.find((word) => choices?.includes(word));
    if (value) return usageError(`unexpected argument "${value}", did you mean ${flagName(key)} ${value}?`, usage);
  }
  const stray = args[allowed], hint = command.slipHint?.(stray);
  return usageError(`unexpected argument "${stray}"`, hint ? `${hint}\n${usage}` : usage);
}

function meantName(typed: string, known: readonly string[]): string | undefined {
  const synonym = SYNONYMS.get(typed);
  if (synonym && known.includes(synonym)) return synonym;
  const { length } = typed.replace(/^-+/, "");
  if (length < 2) return undefined;
  const letters = (name: string): string => [...name].sort().join("");
  const isNear = (name: string): boolean =>
    leven(typed, name) <= (length > SHORT_NAME || letters(typed) === letters(name) ? 2 : 1);
  const [nearest] = known.filter(isNear).sort((a, b) => leven(typed, a) - leven(typed, b));
  return nearest ?? known.find((name) => name.startsWith(typed));
}
