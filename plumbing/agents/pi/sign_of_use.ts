import type { Client } from "../../model/client.ts";
import { folderEntries, isSamePath } from "../../storage/paths.ts";

/** Pi names its process, and does not show which session it has open. Any that began in its folder may be the one. */
export const signOfUse: Client["signOfUse"] = ({ cwd }) => {
  if (cwd === undefined || Deno.build.os !== "linux") return undefined;
  const pid = folderEntries("/proc").find(({ name }) => /^\d+$/.test(name) && isPiIn(name, cwd))?.name;
  return pid && `it may be open in Pi, which is running in its folder (process ${pid})`;
};

function isPiIn(pid: string, folder: string): boolean {
  try {
    const name = Deno.readTextFileSync(`/proc/${pid}/comm`).trim();
    return (name === "pi" || name === "pi-rpc") && isSamePath(Deno.readLinkSync(`/proc/${pid}/cwd`), folder);
  } catch {
    return false; // it has ended, or is another user's
  }
}
