import { delimiter } from "node:path";
import { WINDOWS } from "./lacks.ts";
import type { Scratch } from "./scratch.ts";

/** Makes `name` a program that runs `command`: a shell script, or the batch file that npm would install on Windows. */
export function writeProgram(home: Scratch, name: string, command: readonly string[]) {
  const line = command.map((word) => `"${word}"`).join(" "), cache = `${import.meta.dirname}/../../dist/pare.d/cache`;
  if (WINDOWS) home.write(`bin/${name}.cmd`, `@setlocal\r\n@set "DENO_DIR=${cache}"\r\n@${line} %*\r\n`);
  else home.write(`bin/${name}`, `#!/bin/sh\nDENO_DIR="${cache}" exec ${line} "$@"\n`, { mode: 0o755 });
  return { PATH: home.join("bin") + delimiter + Deno.env.get("PATH") };
}

export function denoCommand(script: string, ...args: string[]): string[] {
  return [Deno.execPath(), "run", "-A", "--no-config", "--no-lock", script, ...args];
}

/** An environment in which `program` only says where and how it was started. */
export function withClient(home: Scratch, program: string) {
  const script = `const folders = [Deno.cwd(), Deno.env.get("CLAUDE_CONFIG_DIR")];
    const [cwd, config] = folders.map((path) => ${WINDOWS} ? path?.replaceAll("\\\\", "/") : path);
    console.log([cwd, ...Deno.args, ...config ? [config] : []].join("\\n"));`;
  return writeProgram(home, program, denoCommand(home.write(`bin/${program}-stand-in.js`, script)));
}
