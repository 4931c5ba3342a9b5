import { userShell } from "../../plumbing/agents/user_shell.ts";
import { PareError } from "../../plumbing/errors.ts";

/** A flag whose value reaches the command as a `T`. Without `parse` it is a switch. */
export interface Flag<T> {
  readonly brief: string;
  readonly alias?: string;
  readonly placeholder?: string;
  readonly parse?: (text: string) => unknown;
  readonly repeats?: boolean;
  readonly choices?: readonly string[];
  /** Never set: it carries the type. */
  readonly value?: T;
}

/** The values that a table of flags gives. Keys are camel case: `dryRun` is `--dry-run`. */
export type Flags<Table> = { readonly [Name in keyof Table]: Table[Name] extends Flag<infer T> ? T : never };

export interface Command<Table = Record<string, Flag<unknown>>> {
  /** The arguments as `--help` shows them, which also sets how many are allowed: `RANGES [SESSION]`, `REF...`. */
  readonly args: string;
  /** The error for any argument or unknown flag, where that may be a secret and must not be repeated. */
  readonly noArguments?: string;
  /** What to write instead of an unknown flag or an argument too many, if the command can tell. */
  readonly slipHint?: (word: string) => string | undefined;
  readonly description: string;
  readonly examples: readonly string[];
  readonly flags: Table;
  run(flags: Flags<Table>, args: readonly string[]): void | Promise<void>;
}

/** Declares a command, so that `run` is typed by the flags. Each file in `commands/` exports one as its default. */
export function command<Table extends Record<string, Flag<unknown>>>(spec: Command<Table>): Command<Table> {
  return spec;
}

/** `--dry-run` for `dryRun`. */
export function flagName(key: string): string {
  return `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

export function usageError(message: string, hint?: string): PareError {
  return new PareError("usage", message, hint);
}

export function parseCount(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw usageError(`"${text}" is not a whole number`);
  return Number(text);
}

/** Reads a message's index, also as pare prints it: `@12`. */
export function parseIndex(text: string): number {
  return parseCount(text.replace(/^@/, ""));
}

export function switchFlag(brief: string, alias?: string): Flag<boolean> {
  return { brief, alias };
}

export function parsedFlag<T>(placeholder: string, brief: string, parse: (text: string) => T): Flag<T | undefined> {
  return { placeholder, brief, parse };
}

export function textFlag(placeholder: string, brief: string): Flag<string | undefined> {
  return parsedFlag(placeholder, brief, String);
}

export function countFlag(brief: string): Flag<number | undefined> {
  return parsedFlag("N", brief, parseCount);
}

/** A flag that may be given several times. */
export function listFlag(placeholder: string, brief: string): Flag<string[] | undefined> {
  return { placeholder, brief, parse: String, repeats: true };
}

export function choiceFlag<const T extends string>(choices: readonly T[], brief: string): Flag<T | undefined> {
  const parse = (text: string): string => {
    if (!choices.includes(text as T)) throw usageError(`"${text}" is not one of ${choices.join(", ")}`);
    return text;
  };
  return { placeholder: choices.join("|"), brief, parse, choices };
}

export const jsonFlag: Flag<boolean> = switchFlag("Print one JSON value");

/** `hint`, for a missing argument. PowerShell takes `@32` for a variable's name, and passes nothing in its place. */
export function lostIndexHint(hint: string): string {
  return userShell() === "powershell" ? `${hint} In PowerShell, quote an index: '@32'.` : hint;
}
