import { PareError } from "../../plumbing/errors.ts";

export function hasTerminal(): boolean {
  const hasScreen = (Deno.stdout.isTerminal() || Deno.stderr.isTerminal()) && Deno.env.get("TERM") !== "dumb";
  return hasScreen && Deno.stdin.isTerminal();
}

/** Throws unless there is a keyboard and a screen. `instead` says what does the job without them. */
export function requireTerminal(command: string, instead: string): void {
  if (!hasTerminal()) throw new PareError("usage", `${command} needs a terminal`, instead);
}
