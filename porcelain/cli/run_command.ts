import type { PareError } from "../../plumbing/errors.ts";
import { flagName, usageError } from "./command.ts";
import { parseArguments } from "./parse_arguments.ts";
import { loadCommand, SUMMARIES } from "./routes.ts";

/** A name that differs by more edits than this is not suggested. */
const NEAR = 2;

/** Parses the arguments of the command `name` and runs it, or prints its help. */
export async function runCommand(name: string, words: readonly string[]): Promise<void> {
  // Flags may stand before the command, as they may in excise.
  const at = name.startsWith("-") ? words.findIndex((word) => SUMMARIES.has(word)) : -1;
  if (at >= 0) return runCommand(words[at], [name, ...words.toSpliced(at, 1)]);
  if (!SUMMARIES.has(name)) throw await unknownName("command", name, [...SUMMARIES.keys()], "pare --help");
  const command = await loadCommand(name);
  const { flags, positionals, unknown, wantsHelp } = parseArguments(command, words);
  if (wantsHelp) return (await import("./help.ts")).printCommandHelp(name, command);
  if (command.noArguments && unknown.length + positionals.length) throw usageError(command.noArguments);
  if (unknown.length) {
    throw await unknownName("flag", unknown[0], Object.keys(command.flags).map(flagName), `pare ${name} --help`);
  }
  checkCount(name, command.args, positionals);
  await command.run(flags, positionals);
}

async function unknownName(what: string, typed: string, known: string[], help: string): Promise<PareError> {
  const { closestMatch } = await import("leven");
  const shown = (name: string): string => what === "command" ? `\`${name}\`` : name;
  const near = typed.length > 2 ? closestMatch(typed, known, { maxDistance: NEAR }) : undefined;
  const question = near ? `, did you mean ${shown(near)}?` : "";
  return usageError(`there is no ${what} ${shown(typed)}${question}`, `See \`${help}\`.`);
}

function checkCount(name: string, usage: string, args: readonly string[]): void {
  const words = usage.split(" ").filter(Boolean), hint = `Usage: pare ${name} ${usage}`.trim();
  const missing = words.filter((word) => !word.startsWith("["))[args.length];
  if (missing) throw usageError(`${name} needs ${missing.replace("...", "")}`, hint);
  if (args.length > words.length && !usage.includes("...")) {
    throw usageError(`unexpected argument "${args[words.length]}"`, hint);
  }
}
