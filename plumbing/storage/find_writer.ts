import { basename, folderEntries } from "./paths.ts";

/**
 * The id of a process that has this file open for writing. `name` is what the file was called when it was opened.
 * Other users' processes are visible only to root, and Windows does not tell.
 */
export function findWriter(path: string, name: string = basename(path)): number | undefined {
  if (Deno.build.os === "linux") return inProc(Deno.statSync(path), name);
  return Deno.build.os === "darwin" ? byLsof(path) : undefined;
}

function inProc(file: Deno.FileInfo, name: string): number | undefined {
  for (const { name: pid } of folderEntries("/proc")) {
    if (!/^\d+$/.test(pid)) continue;
    const descriptors = folderEntries(`/proc/${pid}/fd`);
    if (descriptors.some((fd) => writes(`/proc/${pid}/fd/${fd.name}`, file, name))) return Number(pid);
  }
}

function writes(link: string, { dev, ino }: Deno.FileInfo, name: string): boolean {
  try {
    // The name is tried first, because a stat of some other file could hang on a network that is down.
    if (!Deno.readLinkSync(link).includes(`/${name}`)) return false;
    const open = Deno.statSync(link);
    // The link's own permissions say how the file was opened.
    return open.dev === dev && open.ino === ino && (Deno.lstatSync(link).mode! & 0o200) !== 0;
  } catch {
    return false; // it has been closed
  }
}

function byLsof(path: string): number | undefined {
  const { stdout } = new Deno.Command("/usr/sbin/lsof", { args: ["-F", "pa", "--", path] }).outputSync();
  const writer = new TextDecoder().decode(stdout).split(/^p/m).find((process) => /^a[wu]$/m.test(process));
  return writer === undefined ? undefined : parseInt(writer);
}
