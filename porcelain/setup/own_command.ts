import { absolute, isSamePath, normalize, targetStatOf } from "../../plumbing/storage/paths.ts";
import { env } from "../../plumbing/storage/user_folders.ts";
import { DENO_FLAGS } from "./deno_flags.ts";

const WINDOWS = Deno.build.os === "windows";

/** The file that a command's name stands for on the PATH. */
export function findProgram(name: string): string | undefined {
  const folders = (env("PATH") ?? "").split(WINDOWS ? ";" : ":").filter(Boolean);
  const names = WINDOWS ? [".exe", ".cmd"].map((ending) => name + ending) : [name];
  return folders.flatMap((folder) => names.map((file) => absolute(folder, file))).find(isProgram);
}

function isProgram(path: string): boolean {
  const info = targetStatOf(path);
  if (!info?.isFile) return false;
  return WINDOWS || ((info.mode ?? 0) & 0o111) !== 0;
}

/** The words that start this pare from anywhere. */
export function ownCommand(): string[] {
  const runtime = normalize(Deno.execPath());
  if (Deno.build.standalone) return [stableName(runtime)];
  const folder = normalize(import.meta.dirname!);
  if (!folder.endsWith("/pare.d")) return [runtime, "run", "-A", Deno.mainModule];
  // On Windows the launcher is a batch file, which a client cannot start without a shell.
  return WINDOWS ? [runtime, "run", ...DENO_FLAGS, `${folder}/main.js`] : [stableName(folder.slice(0, -".d".length))];
}

/** A package manager keeps each version in a folder of its own, and moves a link on the PATH when it updates. */
function stableName(path: string): string {
  const link = findProgram("pare");
  return link !== undefined && isSamePath(link, path) ? link : path;
}
