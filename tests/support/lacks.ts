import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export const WINDOWS = Deno.build.os === "windows";

/** Whether this system has each thing that is more than a program on the PATH. */
const FEATURES: Record<string, boolean> = {
  "POSIX modes": !WINDOWS,
  "signals": !WINDOWS,
  // Windows lets only an administrator or a developer make one.
  "symbolic links": !WINDOWS,
  "a writer check": !WINDOWS,
  "any character in a file name": !WINDOWS,
  "/proc": Deno.build.os === "linux",
};

/** What Windows has under these names comes with Git or WSL, and has other ideas of paths and processes. */
const POSIX_ONLY = ["sh", "bash", "zsh", "fish", "tmux", "script", "mkfifo"];

export function isInstalled(tool: string): boolean {
  const names = WINDOWS ? [`${tool}.exe`, `${tool}.cmd`] : [tool];
  const folders = (Deno.env.get("PATH") ?? "").split(delimiter);
  return folders.some((folder) => names.some((name) => existsSync(join(folder, name))));
}

/** Whether the system has one of `FEATURES`, or a tool. */
export function has(need: string): boolean {
  return FEATURES[need] ?? (isInstalled(need) && !(WINDOWS && POSIX_ONLY.includes(need)));
}

/**
 * Whether any of some tools or features is missing, which it then says: `Deno.test({ name, ignore: lacks("jq"), fn })`.
 * `.ci/run` installs every tool, and fails if a test is skipped on Linux.
 */
export function lacks(...needs: string[]): boolean {
  const missing = needs.filter((need) => !has(need));
  if (missing.length) console.warn(`Skipping tests that need ${missing.join(" and ")}.`);
  return missing.length > 0;
}
