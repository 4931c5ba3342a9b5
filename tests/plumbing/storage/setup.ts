import { claude } from "../../support/dialects/claude.ts";
import { referencesIn as referencesInText } from "../../support/forks.ts";
import { pareJson } from "../../support/run_pare.ts";
import type { Scratch } from "../../support/scratch.ts";
import { install, workingStory } from "../../support/story.ts";

/** From the home folder. */
export const STATE = `${Deno.build.os === "darwin" ? "Library/Application Support" : ".local/state"}/pare`;

export const bytesOf = (path: string) => Deno.readFileSync(path);
export const modeOf = (path: string) => Deno.statSync(path).mode! & 0o777;

/** A Claude Code session with enough tool traffic to trim. */
export function workingSession(home: Scratch, turns = 12) {
  const session = install(home, claude, workingStory(turns));
  return { ...session, original: bytesOf(session.path) };
}

export function trimInPlace(home: Scratch, path: string, ...flags: string[]) {
  return pareJson(["trim", path, "--in-place", ...flags], { home });
}

export function snapshots(home: Scratch) {
  return pareJson(["rollback", "--list"], { home });
}

export function referencesIn(path: string): string[] {
  return referencesInText(Deno.readTextFileSync(path));
}
