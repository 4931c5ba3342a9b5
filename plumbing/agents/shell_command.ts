import { quote } from "shlex";
import type { Launch } from "../model/client.ts";

/** One word of a shell command. */
export function shellWord(word: string, os: string = Deno.build.os): string {
  if (os === "windows") return /^[\w./:=+-]+$/.test(word) ? word : powerShellString(word);
  // deno-lint-ignore no-control-regex
  const controls = /[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
  if (!controls.test(word)) return quote(word);
  // A control character must not reach the terminal, and the command must still work when it is pasted.
  const octal = (text: string): string =>
    [...new TextEncoder().encode(text)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  return `$'${word.replace(/[\\']/g, "\\$&").replace(controls, octal)}'`;
}

/** A launch as a line for a POSIX shell, or for PowerShell on Windows. With `cwd`, it changes folder first. */
export function shellCommand({ argv, env = {} }: Launch, cwd?: string, os: string = Deno.build.os): string {
  const word = (text: string): string => shellWord(text, os), command = argv.map(word).join(" ");
  if (os === "windows") {
    const settings = Object.entries(env).map(([name, value]) =>
      `$env:${name} = ${value === null ? "$null" : powerShellString(value)}; `
    );
    return `${cwd ? `Set-Location -LiteralPath ${word(cwd)}; ` : ""}${settings.join("")}${command}`;
  }
  const settings = Object.entries(env).map(([name, value]) =>
    value === null ? `env -u ${name} ` : `${name}=${word(value)} `
  );
  return `${cwd ? `cd ${word(cwd)} && ` : ""}${settings.join("")}${command}`;
}

/** PowerShell also ends a string at a typographic quote. */
function powerShellString(text: string): string {
  return `'${text.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
}
