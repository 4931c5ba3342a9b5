import type { LookupKind } from "../entry.ts";
import { type SimpleCommand, unquoted } from "./simple_commands.ts";

/** What a command looks at: files, patterns, folders or revisions. */
interface Lookup {
  readonly kind: LookupKind;
  readonly names: readonly string[];
}

const READERS = ["cat", "nl", "head", "tail", "sed", "bat", "Get-Content"];
const SEARCHERS = ["rg", "grep", "egrep", "ag", "Select-String"];
const LISTERS = ["ls", "find", "fd", "tree", "Get-ChildItem"];
const FILTERS = ["sort", "uniq", "cut", "wc", "echo", "printf", "pwd", "true", "cd"];
const LOOKERS = new Set([...READERS, ...SEARCHERS, ...LISTERS, ...FILTERS]);

/** The options by which these programs write a file or run another. */
const WRITING_OPTIONS: Readonly<Record<string, RegExp>> = {
  sed: /^-(?:\w*[iIf]|-in-place|-file)/,
  find: /^-(?:delete|exec|ok|fprint|fls)/,
  fd: /^-(?:\w*[xX]|-exec)/,
  sort: /^-(?:\w*o|-output)/,
  tree: /^-o/,
  rg: /^--pre\b/,
  git: /^--output/,
};
/** A script for sed that only picks lines or changes them on their way. */
const SED_PRINTS = /^(?:[\d,$+;\spqd=]|\/(?:\\.|[^/\\])*\/|s([^\w\s])(?:(?!\1).)*\1(?:(?!\1).)*\1[gI]?)*$/;
/** In PowerShell a backslash ends a folder's name and escapes nothing, so another command follows. */
const AFTER_FOLDER = /^[^"']*\w\\;|^"[^"]*\w\\"\s*[;\n]/;
/** Options whose value is the next word. */
const TAKES_VALUE = /^(?:-[ABCgmtT]|--(?:glob|type|include|exclude))$/;
const GIT_SUMMARY = /^(?:--(?:\w*stat|name-|check|quiet|exit-code|no-patch)|-s$)/;

/** What a command looks at, if all of it only looks. Agents that have only a shell read and search with it. */
export function lookupsOf(commands: readonly SimpleCommand[]): Lookup[] {
  if (!commands.every(onlyLooks)) return [];
  const found = commands.flatMap((command, at) => commands[at - 1]?.next === "|" ? [] : lookupOf(command) ?? []);
  return [...Map.groupBy(found, ({ kind }) => kind)]
    .map(([kind, lookups]) => ({ kind, names: [...new Set(lookups.flatMap(({ names }) => names))] }));
}

/** Whether a program is known to change nothing. */
export function onlyLooks({ words: [program, ...rest] }: SimpleCommand): boolean {
  if (program === "git" ? !showsChanges(rest) : !LOOKERS.has(program)) return false;
  if (rest.some((word) => reachesOut(word) || WRITING_OPTIONS[program]?.test(unquoted(word)))) return false;
  if (program === "uniq") return operandsOf(rest).length < 2;
  if (program !== "sed") return true;
  const scripts = rest.filter((_, at) => rest[at - 1] === "-e").map(unquoted);
  return [...operandsOf(rest).slice(0, 1), ...scripts].every((script) => SED_PRINTS.test(script));
}

/** Whether a word redirects to a file, or runs a command of its own. */
function reachesOut(word: string): boolean {
  if (AFTER_FOLDER.test(word)) return true;
  if (!/[<>$`]/.test(word)) return false;
  const expanded = word.replace(/\\.|'[^']*'|("(?:\\.|[^"\\])*")/gs, "$1");
  return /\$[({]|(?<!\\)`/.test(expanded) || />|<[<(]/.test(expanded.replace(/"(?:\\.|[^"\\])*"/gs, ""));
}

function lookupOf({ words: [program, ...rest] }: SimpleCommand): Lookup | undefined {
  const operands = operandsOf(rest);
  if (program === "git") return { kind: "diff", names: [operands.slice(1).join(" ") || "."] };
  if (LISTERS.includes(program) || rest.includes("--files")) return { kind: "list", names: [operands[0] ?? "."] };
  if (SEARCHERS.includes(program)) return { kind: "search", names: [operands[0] ?? rest.join(" ")] };
  const names = operands.slice(program === "sed" ? 1 : 0).filter((word) => /[^\d+]/.test(word));
  return READERS.includes(program) && names.length ? { kind: "read", names } : undefined;
}

function operandsOf(words: readonly string[]): string[] {
  return words.filter((word, at) => !word.startsWith("-") && !TAKES_VALUE.test(words[at - 1] ?? "")).map(unquoted);
}

function showsChanges([action, ...rest]: readonly string[]): boolean {
  return (action === "diff" || action === "show") && !rest.some((word) => GIT_SUMMARY.test(word));
}
