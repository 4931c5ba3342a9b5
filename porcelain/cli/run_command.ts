import arg from "arg";
import { PareError } from "../../plumbing/errors.ts";
import { type Command, type Flag, flagName, type Flags, lostIndexHint, usageError } from "./command.ts";
import { loadCommand, SUMMARIES } from "./routes.ts";

/** A name that differs by more edits than this is not suggested. */
const NEAR = 2;
/** What a newcomer may take for a command, and what does that. */
const MEANT = new Map([
  ["share", "`pare read --html` or `--markdown` prints a session to share."],
  ["export", "`pare read --html` or `--markdown` exports a session."],
  ["compact", "`pare trim` writes a smaller fork, and `pare setup` compacts inside the agent."],
]);

/** Parses the arguments of the command `name` and runs it, or prints its help. */
export async function runCommand(name: string, words: readonly string[]): Promise<void> {
  // Flags may stand before the command, as they may in excise.
  const at = name.startsWith("-") ? words.findIndex((word) => SUMMARIES.has(word)) : -1;
  if (at >= 0) return runCommand(words[at], [name, ...words.toSpliced(at, 1)]);
  if (MEANT.has(name)) throw usageError(`there is no command \`${name}\``, MEANT.get(name));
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
