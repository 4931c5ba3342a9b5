import arg from "arg";
import { PareError } from "../../plumbing/errors.ts";
import { type Command, type Flag, flagName, type Flags, lostIndexHint, usageError } from "./command.ts";
import { loadCommand, SUMMARIES } from "./routes.ts";

/** Parses the arguments of the command `name` and runs it, or prints its help. */
export async function runCommand(name: string, words: readonly string[]): Promise<void> {
  // Flags may stand before the command, as they may in excise.
  const at = name.startsWith("-") ? words.findIndex((word) => SUMMARIES.has(word)) : -1;
  if (at >= 0) return runCommand(words[at], [name, ...words.toSpliced(at, 1)]);
  if (!SUMMARIES.has(name)) throw (await import("./slips.ts")).unknownCommand(name, words);
  const command = await loadCommand(name);
  const { flags, positionals, unknown, wantsHelp } = parseArguments(command, words);
  if (wantsHelp) return (await import("./help.ts")).printCommandHelp(name, command);
  if (command.noArguments && unknown.length + positionals.length) throw usageError(command.noArguments);
  if (unknown.length) throw (await import("./slips.ts")).unknownFlag(name, command, unknown[0]);
  await checkCount(name, command, positionals);
  await command.run(flags, positionals);
}

async function checkCount(name: string, command: Command, args: readonly string[]): Promise<void> {
  const words = command.args.split(" ").filter(Boolean), usage = `Usage: pare ${name} ${command.args}`.trim();
  const missing = words.filter((word) => !word.startsWith("["))[args.length];
  if (missing) throw usageError(`${name} needs ${missing.replace("...", "")}`, usage);
  if (args.length > words.length && !command.args.includes("...")) {
    throw (await import("./slips.ts")).strayArgument(command, args, words.length, usage);
  }
}

interface Arguments {
  readonly flags: Flags<Command["flags"]>;
  readonly positionals: readonly string[];
  /** Words that look like flags, and are none of the command's. */
  readonly unknown: readonly string[];
  readonly wantsHelp: boolean;
}

/** Splits a command's words into flags and the rest. Everything after `--` is positional. */
function parseArguments(command: Command, words: readonly string[]): Arguments {
  const table = Object.entries(command.flags), end = words.includes("--") ? words.indexOf("--") : words.length;
  const spec: arg.Spec = { "--help": Boolean, "-h": "--help" };
  for (const [key, flag] of table) {
    const name = flagName(key);
    spec[name] = flag.parse ? valueReader(name, flag) : Boolean;
    if (flag.alias) spec[`-${flag.alias}`] = name;
  }
  const argv = words.slice(0, end);
  checkValues(spec, argv);
  const parsed = arg(spec, { argv, permissive: true });
  const values = table.map(([key, { parse }]) => [key, parsed[flagName(key)] ?? (parse ? undefined : false)]);
  return {
    flags: Object.fromEntries(values),
    positionals: [...parsed._.filter((word) => !isFlag(word)), ...words.slice(end + 1)],
    unknown: parsed._.filter(isFlag).map((word) => word.split("=")[0]),
    wantsHelp: parsed["--help"] === true,
  };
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
      throw usageError(
        `${name} needs a value`,
        lostIndexHint(`One that starts with a dash is written ${name}=-VALUE.`),
      );
    }
  }
}
