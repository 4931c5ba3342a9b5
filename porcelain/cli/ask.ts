import { PareError } from "../../plumbing/errors.ts";
import { writeErr } from "../output/print.ts";
import { usageError } from "./command.ts";

/** What a command does once it may, as in "nothing was written". */
type Effect = "changed" | "written" | "removed";

/**
 * Asks a question with a yes or a no, and throws if there is no terminal. It asks on stderr: Deno's own `confirm` writes
 * to stdout, which may be JSON or a pipe.
 */
export function ask(question: string, effect: Effect = "changed"): boolean {
  using opened = Deno.stdin.isTerminal() ? undefined : openTerminal(effect);
  writeErr(`${question} [y/N] `);
  const line = new Uint8Array(256), length = (opened ?? Deno.stdin).readSync(line) ?? 0;
  return /^\s*y(es)?\s*$/i.test(new TextDecoder().decode(line.subarray(0, length)));
}

/** Throws unless the user answers yes. */
export function requireYes(question: string, effect: Effect = "changed"): void {
  if (!ask(question, effect)) throw cancelledError(effect);
}

export function cancelledError(effect: Effect = "changed"): PareError {
  return new PareError("cancelled", `cancelled: nothing was ${effect}`);
}

export function noTerminalError(effect: Effect): PareError {
  return usageError(`nothing was ${effect}: there is no terminal to ask on`, "Pass --yes to go ahead.");
}

/** The user's terminal, while stdin is a pipe. */
function openTerminal(effect: Effect): Deno.FsFile {
  if (!Deno.stderr.isTerminal()) throw noTerminalError(effect);
  try {
    return Deno.openSync(Deno.build.os === "windows" ? "CONIN$" : "/dev/tty");
  } catch {
    throw noTerminalError(effect);
  }
}
