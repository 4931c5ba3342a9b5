import { PareError } from "../../plumbing/errors.ts";
import { plain } from "./plain.ts";
import { printJson, printLines, writeErr } from "./print.ts";

/** Tells the person something on stderr, where it does not disturb the result. */
export function notify(message: string): void {
  writeErr(`pare: ${plain(message)}\n`);
}

export function warn(message: string): void {
  notify(`warning: ${message}`);
}

/** The one place where an error becomes text and an exit status. `PARE_DEBUG=1` adds the stack. */
export function reportError(error: unknown): never {
  const cause = error instanceof Error ? error.message : String(error);
  notify(error instanceof PareError && error.hint ? `${cause}\n${error.hint}` : cause);
  if (error instanceof Error && Deno.env.get("PARE_DEBUG")) notify(error.stack ?? "");
  Deno.exit(1);
}

/** A command's warnings, and then its record: as JSON, or as `describe` tells it. */
export function printResult(
  record: object & { readonly warnings?: readonly string[] },
  json: boolean | undefined,
  describe: () => Iterable<string>,
): void {
  record.warnings?.forEach(warn);
  if (json) printJson(record);
  else printLines(describe());
}
