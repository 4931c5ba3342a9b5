import arg from "arg";
import { PareError } from "../../plumbing/errors.ts";
import { type Command, type Flag, flagName, lostIndexHint, usageError } from "./command.ts";
import { loadCommand, SUMMARIES } from "./routes.ts";

/** Parses the arguments of the command `name` and runs it, or prints its help. */
export async function runCommand(name: string, words: readonly string[]): Promise<void> {
  // Flags may stand before the command, as they may in excise.
  const at = name.startsWith("-") ? words.findIndex((word) => SUMMARIES.has(word)) : -1;
  if (at >= 0) return runCommand(words[at], [name, ...words.toSpliced(at, 1)]);
  if (!SUMMARIES.has(name)) throw (await import("./slips.ts")).unknownCommand(name, words);
  const command = await loadCommand(name);
  // Everything after `--` is an argument.
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  const parsed = parseFlags(command, words.slice(0, end));
  if (parsed["--help"]) return (await import("./help.ts")).printCommandHelp(name, command);
  const args = [...parsed._, ...words.slice(end + 1)], unknown = parsed._.find(isFlag);
  if (command.noArguments && args.length) throw usageError(command.noArguments);
  if (unknown) throw (await import("./slips.ts")).unknownFlag(name, command, unknown.split("=")[0]);
  await checkCount(name, command, args);
  const values = Object.entries(command.flags)
    .map(([key, { parse }]) => [key, parsed[flagName(key)] ?? (parse ? undefined : false)]);
  await command.run(Object.fromEntries(values), args);
}

async function checkCount(name: string, command: Command, args: readonly string[]): Promise<void> {
  const words = command.args.split(" ").filter(Boolean), usage = `Usage: pare ${name} ${command.args}`.trim();
  const missing = words.filter((word) => !word.startsWith("["))[args.length];
  if (missing) throw usageError(`${name} needs ${missing.replace("...", "")}`, usage);
  if (args.length > words.length && !command.args.includes("...")) {
    throw (await import("./slips.ts")).strayArgument(command, args, words.length, usage);
  }
}

/** The command's flags by their names. `_` has the other words, with those that only look like flags. */
function parseFlags(command: Command, argv: string[]): arg.Result<arg.Spec> {
  const spec: arg.Spec = { "--help": Boolean, "-h": "--help" };
  for (const [key, flag] of Object.entries(command.flags)) {
    const name = flagName(key);
    spec[name] = flag.parse ? valueReader(name, flag) : Boolean;
    if (flag.alias) spec[`-${flag.alias}`] = name;
  }
  checkValues(spec, argv);
  return arg(spec, { argv, permissive: true });
}

function isFlag(word: string): boolean {
  return word.length > 1 && word.startsWith("-");
}

function valueReader(name: string, { parse, repeats }: Flag<unknown>): arg.Handler {
  return (text, _, earlier?: unknown[]): unknown => {
    if (earlier !== undefined && !repeats) throw usageError(`${name} is given twice`);
    try {
      return repeats ? [...earlier ?? [], parse!(text)] : parse!(text);
    } catch (error) {
      throw error instanceof PareError ? usageError(`${name}: ${error.message}`, error.hint) : error;
    }
  };
}

/** `arg` would read `--yes=false` as `--yes`. */
function checkValues(spec: arg.Spec, words: readonly string[]): void {
  for (const [at, word] of words.entries()) {
    const [name] = word.split("=");
    if (!name.startsWith("--") || !spec[name]) continue;
    const isSwitch = spec[name] === Boolean, next = words[at + 1];
    if (isSwitch && name !== word) throw usageError(`${name} takes no value`);
    if (!isSwitch && name === word && (next === undefined || isFlag(next))) {
      const hint = `One that starts with a dash is written ${name}=-VALUE.`;
      throw usageError(`${name} needs a value`, lostIndexHint(hint));
    }
  }
}
