import type { Client } from "../../model/client.ts";
import { folderEntries, isSamePath } from "../../storage/paths.ts";
import { env } from "../../storage/user_folders.ts";

export const client: Client = {
  instructionFiles: ["AGENTS.md"],
  enclosing: () => env("PI_SESSION_FILE") ?? env("PI_SESSION_ID"),
  // A `!` command is not told its session.
  encloses: () => env("PI_CODING_AGENT") !== undefined,
  signOfUse,
  resume: (path) => ({ argv: ["pi", "--session", path] }),
  // Pi's `/resume` takes no argument. `/import` opens a file that is already in the session folder as it is.
  switchTo: (path) => [`/import ${/\s/.test(path) ? `"${path}"` : path}`, "or choose it under /resume"],
  refusesInPlace: () => "Pi gives no sign of whether a session is open",
};

/** Pi names its process, and does not show which session it has open. Any that began in its folder may be the one. */
function signOfUse({ cwd }: { readonly cwd?: string }): string | undefined {
  if (cwd === undefined || Deno.build.os !== "linux") return undefined;
  const pid = folderEntries("/proc").find(({ name }) => /^\d+$/.test(name) && isPiIn(name, cwd))?.name;
  return pid && `it may be open in Pi, which is running in its folder (process ${pid})`;
}

function isPiIn(pid: string, folder: string): boolean {
  try {
    const name = Deno.readTextFileSync(`/proc/${pid}/comm`).trim();
    return (name === "pi" || name === "pi-rpc") && isSamePath(Deno.readLinkSync(`/proc/${pid}/cwd`), folder);
  } catch {
    return false; // it has ended, or is another user's
  }
}
