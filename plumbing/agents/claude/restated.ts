import type { ClaudeMessage } from "./describe.ts";
import type { Chain } from "./thread.ts";

/**
 * The lines with which mods' compactions have said the earlier conversation again, each with the line that it repeats
 * if it has one. A flat fork has none: there, nothing lies before the boundary.
 */
export function restatedLines({ lines, ids, boundary }: Chain): Map<ClaudeMessage, ClaudeMessage | undefined> {
  const restated = new Map<ClaudeMessage, ClaudeMessage | undefined>();
  if (!boundary) return restated;
  // A prompt that was built anew names no original, and is known by its text.
  const prompts = new Map<number, ClaudeMessage>();
  let restating = false;
  for (const [at, line] of lines.entries()) {
    const { kind, copyOf, built, synthetic } = line.facts, [first] = line.blocks;
    restating = kind === "boundary" ? at > 0 : restating && (copyOf !== undefined || built || synthetic || false);
    if (restating && kind !== "boundary") {
      const twin = first?.kind === "prompt" ? prompts.get(first.digest) : undefined;
      restated.set(line, ids.get(copyOf ?? "") ?? twin);
    } else if (first?.kind === "prompt") prompts.set(first.digest, line);
  }
  return restated;
}
