import assert from "node:assert/strict";
import { claude } from "../../support/dialects/claude.ts";
import { referencesIn as referencesInText } from "../../support/forks.ts";
import { has } from "../../support/lacks.ts";
import { pareJson } from "../../support/run_pare.ts";
import type { Scratch } from "../../support/scratch.ts";
import { install, workingStory } from "../../support/story.ts";

/** From the home folder. */
export const STATE = `${Deno.build.os === "darwin" ? "Library/Application Support" : ".local/state"}/pare`;

export const bytesOf = (path: string) => Deno.readFileSync(path);

/** Checks a file's permissions, where the system has them. */
export function assertMode(path: string, mode: number): void {
  if (has("POSIX modes")) assert.equal(Deno.statSync(path).mode! & 0o777, mode, path);
}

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
