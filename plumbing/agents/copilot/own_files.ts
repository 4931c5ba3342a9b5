import { type Fork, isChanged, type Plan } from "../../model/plan.ts";
import type { SessionFile } from "../../model/session.ts";
import type { SideFile, StepFile } from "../../model/store.ts";
import { dirname, filesUnder, join } from "../../storage/paths.ts";
import { folderOf, forkPath } from "./folders.ts";
import type { CopilotSession } from "./link.ts";

/** The plan, the database that holds the task list, and the agent's own notes. */
const WORK_FILE = /^(?:plan\.md$|session\.db(?:-wal)?$|files\/|research\/)/;

export function ownFiles({ path }: SessionFile): string[] {
  return [folderOf(path) ?? path];
}

export function stepFiles({ messages }: CopilotSession): StepFile[] {
  return messages.flatMap(({ index, facts: { outputFile } }): StepFile | [] =>
    outputFile ? { kind: "output", path: outputFile, index } : []
  );
}

/** Checkpoints are copies of the summaries, so they stay behind once one of those changes. */
export function sideFiles(session: CopilotSession, plan: Plan, fork: Fork): SideFile[] {
  const from = folderOf(session.path), to = dirname(forkPath(session, fork));
  if (from === undefined) return [];
  const keepsSummaries = !session.messages.some((event) =>
    event.blocks[0]?.use === "summary" && isChanged(plan, event, 0)
  );
  return filesUnder(from).filter((file) => WORK_FILE.test(file) || (keepsSummaries && file.startsWith("checkpoints/")))
    .map((file) => ({ from: join(from, file), to: join(to, file) }));
}
