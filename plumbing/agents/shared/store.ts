import type { About, Session } from "../../model/session.ts";
import type { StepFile, Traces } from "../../model/store.ts";
import { basename, dirname, folderEntries, join } from "../../storage/paths.ts";

/** The traces in an agent's own folder. All that is neither `maskable` nor `skipped` may be a setting, and is only searched. */
export function homeTraces(home: string, maskable: readonly string[], skipped: readonly string[]): Traces {
  const entries = folderEntries(home), others = entries.filter(({ name }) => !skipped.includes(name));
  // A folder that seems empty may be one that cannot be read.
  const readOnly = entries.length ? others.map(({ name }) => join(home, name)) : [home];
  return { maskable: maskable.map((name) => join(home, name)), readOnly };
}

/** A small file of the agent's, without a BOM. One that is missing or unreadable is empty. */
export function readIfThere(path: string): string {
  try {
    return Deno.readTextFileSync(path).trimStart();
  } catch {
    return "";
  }
}

/** For an agent that has no name of its own for a project. */
export function projectByFolder(path: string, { cwd, lastCwd }: About): string {
  return basename(lastCwd ?? cwd ?? dirname(path)) || "/";
}

/** The files in which the client has saved outputs that were too large to send. */
export function outputFiles({ messages }: Pick<Session<{ readonly outputFile?: string }>, "messages">): StepFile[] {
  const files: StepFile[] = [];
  for (const { index, facts: { outputFile } } of messages) {
    if (outputFile) files.push({ kind: "output", path: outputFile, index });
  }
  return files;
}
