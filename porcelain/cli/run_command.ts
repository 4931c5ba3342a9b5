import { buildApplication, buildCommand, buildRouteMap, type CommandContext, run } from "@stricli/core";
import { type Command, type Flag, flagName, type Flags, usageError } from "./command.ts";
import { loadCommand, SUMMARIES } from "./routes.ts";

type Values = Flags<Command["flags"]>;
type Spec = Parameters<typeof buildCommand<Values, string[], CommandContext>>[0];

/** By default Stricli takes `--json` for a slip of `--session`. */
const TYPO = { threshold: 4, weights: { insertion: 1, deletion: 3, substitution: 2, transposition: 1 } };

function parameter({ brief, placeholder, parse, repeats }: Flag<unknown>): unknown {
  return parse
    ? { kind: "parsed", brief, placeholder, parse, variadic: repeats, optional: true }
    : { kind: "boolean", brief, default: false, withNegated: false };
}

function checkCount(name: string, usage: string, args: readonly string[]): void {
  const words = usage.split(" ").filter(Boolean), hint = `Usage: pare ${name} ${usage}`.trim();
  const missing = words.filter((word) => !word.startsWith("["))[args.length];
  if (missing) throw usageError(`${name} needs ${missing.replace("...", "")}`, hint);
  if (args.length > words.length && !usage.includes("...")) {
    throw usageError(`unexpected argument "${args[words.length]}"`, hint);
  }
}

/** Parses the arguments of the command `name` and runs it, or prints its help. The only user of Stricli. */
export async function runCommand(name: string, args: readonly string[]): Promise<void> {
  // Flags may stand before the command, as they may in excise.
  const at = name.startsWith("-") ? args.findIndex((arg) => SUMMARIES.has(arg)) : -1;
  if (at >= 0) return runCommand(args[at], [name, ...args.toSpliced(at, 1)]);
  const command = SUMMARIES.has(name) ? await loadCommand(name) : undefined;
  const flags = Object.entries(command?.flags ?? {});
  let parsed: [Values, string[]] | undefined, complaint = "";
  const route = buildCommand({
    func: (values: Values, ...rest: string[]): void => void (parsed = [values, rest]),
    parameters: {
      flags: Object.fromEntries(flags.map(([key, flag]) => [key, parameter(flag)])),
      aliases: Object.fromEntries(flags.flatMap(([key, { alias }]) => alias ? [[alias, key]] : [])),
      positional: { kind: "array", parameter: { brief: "", placeholder: command?.args, parse: String } },
    },
    docs: { brief: "" },
  } as Spec);
  // Stricli needs the other names only to suggest one.
  const routes = Object.fromEntries((command ? [name] : [...SUMMARIES.keys()]).map((key) => [key, route]));
  const app = buildApplication(buildRouteMap({ routes, docs: { brief: "" } }), {
    name: "pare",
    scanner: { caseStyle: "allow-kebab-for-camel", allowArgumentEscapeSequence: true, distanceOptions: TYPO },
  });
  await run(app, [name, ...args], {
    process: { stdout: { write: (): void => {} }, stderr: { write: (text: string): void => void (complaint += text) } },
  });
  if (complaint) {
    const cause = complaint.trim().split("\n")[0].replace(/^No command registered for/, "there is no command")
      .replace(/^No (?:flag|alias) registered for/, "there is no flag")
      .replace(/^Failed to parse ".*?" for ([\w-]+):/, (_, key: string) => `${flagName(key)}:`);
    throw usageError(cause, `See \`pare ${command ? `${name} ` : ""}--help\`.`);
  }
  if (!command) return;
  // Stricli stops short of the command only for `--help`. Its own help leaves out what each flag takes.
  if (!parsed) return (await import("./help.ts")).printCommandHelp(name, command);
  checkCount(name, command.args, parsed[1]);
  await command.run(...parsed);
}
