import { quote } from "shlex";
import type { Launch } from "../model/client.ts";
import { type Shell, userShell } from "./user_shell.ts";

/** These must not reach the terminal, and the command must still work when it is pasted. */
// deno-lint-ignore no-control-regex
const CONTROLS = /[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
/** A word that neither PowerShell nor cmd would change. PowerShell splits `-a.b`, and passes nothing for `@32`. */
const PLAIN_ON_WINDOWS = /^(--?[a-z][\w=-]*|[\w./][\w./:+-]*)$/i;

interface Syntax {
  word(text: string): string;
  /** What comes before a command to run it in a folder, and not at all if that is gone. */
  inFolder(path: string): string;
  /** What comes before a command to give it a variable, or with null to take one away. */
  withVariable(name: string, value: string | null): string;
}

const SYNTAX: Readonly<Record<Shell, Syntax>> = {
  posix: {
    word: posixWord,
    inFolder: (path) => `cd ${posixWord(path)} && `,
    withVariable: (name, value) => value === null ? `env -u ${name} ` : `${name}=${posixWord(value)} `,
  },
  powershell: {
    word: (text) => PLAIN_ON_WINDOWS.test(text) ? text : powerShellString(text),
    // The PowerShell that comes with Windows has no &&.
    inFolder: (path) => `Set-Location -LiteralPath ${powerShellString(path)} -ErrorAction Stop; `,
    withVariable: (name, value) => `$env:${name} = ${value === null ? "$null" : powerShellString(value)}; `,
  },
  cmd: {
    // A program reads a backslash before a quote as an escape.
    word: (text) => PLAIN_ON_WINDOWS.test(text) ? text : cmdString(text.replace(/(\\+)(?=["%]|$)/g, "$1$1")),
    // Unlike cd, pushd also changes the drive, and enters a network share.
    inFolder: (path) => `pushd ${cmdString(path.replaceAll("/", "\\"))} && `,
    // `set` fails to unset what is not set.
    withVariable: (name, value) => value === null ? `(set ${name}=|| cd .)&& ` : `set ${name}=${cmdBareText(value)}&& `,
  },
};

/** One word of a shell command. */
export function shellWord(word: string, shell: Shell = userShell()): string {
  return SYNTAX[shell].word(word);
}

/** A launch as a line for the user's shell. With `cwd`, it changes folder first. */
export function shellCommand({ argv, env = {} }: Launch, cwd?: string, shell: Shell = userShell()): string {
  const { word, inFolder, withVariable } = SYNTAX[shell], words = argv.map(word);
  // PowerShell would print a quoted name, not run it.
  if (shell === "powershell" && words[0] !== argv[0]) words.unshift("&");
  const variables = Object.entries(env).map(([name, value]) => withVariable(name, value));
  return `${cwd ? inFolder(cwd) : ""}${variables.join("")}${words.join(" ")}`;
}

function posixWord(word: string): string {
  if (word.search(CONTROLS) < 0) return quote(word);
  const octal = (text: string): string =>
    [...new TextEncoder().encode(text)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  return `$'${word.replace(/[\\']/g, "\\$&").replace(CONTROLS, octal)}'`;
}

/** PowerShell also ends a string at a typographic quote. */
function powerShellString(text: string): string {
  if (text.search(CONTROLS) < 0) return `'${text.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
  const escaped = text.replace(/[`$"\u201c-\u201e]/g, "`$&");
  return `"${escaped.replace(CONTROLS, (control) => `$([char]${control.charCodeAt(0)})`)}"`;
}

/** cmd expands %NAME% even in quotes, and has no way to write a control character. */
function cmdString(text: string): string {
  return `"${text.replaceAll('"', '""').replaceAll("%", '"^%"').replace(CONTROLS, "?")}"`;
}

/** For `set`, which would take quotes for part of the value. */
function cmdBareText(text: string): string {
  return text.replace(/[\^&|<>()"%]/g, "^$&").replace(CONTROLS, "?");
}
