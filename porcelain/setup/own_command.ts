import { absolute, isSamePath, normalize } from "../../plumbing/storage/paths.ts";
import { env } from "../../plumbing/storage/user_folders.ts";

const WINDOWS = Deno.build.os === "windows";

/** The file that a command's name stands for on the PATH. */
export function findProgram(name: string): string | undefined {
  const folders = (env("PATH") ?? "").split(WINDOWS ? ";" : ":").filter(Boolean);
  const names = WINDOWS ? [".exe", ".cmd"].map((ending) => name + ending) : [name];
  return folders.flatMap((folder) => names.map((file) => absolute(folder, file))).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    const { isFile, mode } = Deno.statSync(path);
    return isFile && (WINDOWS || ((mode ?? 0) & 0o111) !== 0);
  } catch {
    return false;
  }
}

/** The words that start this pare from anywhere. */
export function ownCommand(): string[] {
  const runtime = normalize(Deno.execPath());
  if (Deno.build.standalone) return [stableName(runtime)];
  const folder = normalize(import.meta.dirname!);
  if (folder.endsWith("/pare.d") && !WINDOWS) return [stableName(folder.slice(0, -".d".length))];
  return [runtime, "run", "-A", Deno.mainModule];
}

/** A package manager keeps each version in a folder of its own, and moves a link on the PATH when it updates. */
function stableName(path: string): string {
  const link = findProgram("pare");
  return link !== undefined && isSamePath(link, path) ? link : path;
}
