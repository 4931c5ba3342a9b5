import { PareError } from "../errors.ts";
import { join } from "./paths.ts";

/** An environment variable, with an empty one counted as unset. */
export function env(name: string): string | undefined {
  return Deno.env.get(name) || undefined;
}

/** Windows has no HOME of its own. Where a shell such as Git Bash sets one, the agents still use USERPROFILE. */
export function knownHome(): string | undefined {
  return Deno.build.os === "windows" ? env("USERPROFILE") ?? env("HOME") : env("HOME");
}

export function homeFolder(): string {
  const home = knownHome();
  if (!home) throw new PareError("no-home", "HOME is not set", "Set it, or name the session by its path.");
  return home;
}

/** A path from a setting, with the home folder in place of a leading `~`. */
export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, homeFolder);
}

/** The folder that holds each program's settings folder. */
export function configFolder(): string {
  return env("XDG_CONFIG_HOME") ?? (Deno.build.os === "windows" ? env("APPDATA") : undefined) ??
    join(homeFolder(), ".config");
}

/** pare's own folder for snapshots and the edit log. */
export function stateFolder(): string {
  const base = env("XDG_STATE_HOME") ?? (Deno.build.os === "windows" ? env("LOCALAPPDATA") : undefined) ??
    join(homeFolder(), Deno.build.os === "darwin" ? "Library/Application Support" : ".local/state");
  return join(base, "pare");
}

/** Without one, pare has stored nothing, and can still work on a session that is named by its path. */
export function hasStateFolder(): boolean {
  return (env("XDG_STATE_HOME") ?? knownHome()) !== undefined;
}
