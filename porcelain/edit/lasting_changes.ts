import { pathsChangedBy } from "../../plumbing/agents/shared/file_changes.ts";
import { scriptCommands } from "../../plumbing/log/actions_of.ts";
import { logOf } from "../../plumbing/log/find_logs.ts";
import { isApplied } from "../../plumbing/log/output_of.ts";
import { placesOfEdit, readParts } from "../../plumbing/model/bodies.ts";
import { type Edit, editOf } from "../../plumbing/model/edit.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { resultOf, type Step, stepAt } from "../../plumbing/model/steps.ts";
import { listed, oneLine } from "../../plumbing/model/text.ts";
import { inProject } from "../inspect/subject_preview.ts";
import { counted } from "../output/numbers.ts";

/** What removed steps did to the disk. Removing them from a session undoes none of it. */
interface Changes {
  readonly files: Set<string>;
  /** The number of commands that write. */
  commands: number;
}

const FILES_FOR_USER = 5;
const FILES_FOR_MODEL = 30;
const LONGEST_PATH = 200;

const QUOTED = /"(?:\\.|[^"\\])*"|'[^']*'/g;
const WRITING_COMMANDS = [
  /(?<![=<>-])>>?\s*(?!\/dev\/|&)[\w"./~$]/,
  /(?:^|[;&|\n])\s*(?:sudo |xargs )?(?:rm|mv|cp|tee|touch|patch|apply_patch|Set-Content|Out-File|Remove-Item)\s/,
  /\b(?:sed|perl) (?:-\w+ )*(?:-\w*i|--in-place)/,
  /\bgit (?:commit|checkout|switch|restore|reset|revert|apply|merge|rebase|cherry-pick|stash|rm|mv)(?:\s|$)/,
];

/** For drops that take out steps whose changes stay on disk: a warning for the user, and a note for the model. */
export function lastingChanges(session: Session, edits: readonly Edit[]): { warnings: string[]; notes: Edit[] } {
  const steps = droppedSteps(session, edits), live = steps.filter(({ call }) => call!.message.live);
  const changes = changesOf(session, steps), all = described(changes, FILES_FOR_USER);
  if (!all) return { warnings: [], notes: [] };
  const warning = `the removed steps ${all}. Those changes stay on disk`;
  // The model already does not see what was compacted away.
  const seen = described(live.length === steps.length ? changes : changesOf(session, live), FILES_FOR_MODEL);
  if (!seen) return { warnings: [warning], notes: [] };
  const text =
    `Steps that the user removed here ${seen}. Removing them undid nothing on disk: look before you rely on it.`;
  const note = editOf(session, live[0].call!.message, { op: "note", text }, "lasting-changes");
  return { warnings: [`${warning}, and a note tells the agent so`], notes: [note] };
}

function droppedSteps(session: Session, edits: readonly Edit[]): Step[] {
  const places = edits.filter(({ op }) => op === "drop").flatMap((edit) => placesOfEdit(session, edit));
  const calls = places.filter(({ block }) => block.kind === "call");
  return [...new Set(calls.flatMap(({ message, at }) => stepAt(session, message, at) ?? []))];
}

function changesOf(session: Session, steps: readonly Step[]): Changes {
  const changes: Changes = { files: new Set(), commands: 0 };
  const addFile = (path: string): unknown => changes.files.add(oneLine(inProject(session, path), LONGEST_PATH));
  for (const step of steps) {
    const { message, at, block } = step.call!, log = logOf(session, step);
    if (log) {
      for (const entry of log.entries) {
        if (entry.kind === "edit" && entry.outcome !== "failed") addFile(entry.subject);
        if (entry.kind === "run" && writes(entry.subject)) changes.commands++;
      }
      continue;
    }
    const result = resultOf(step);
    if (block.use === "edit" && result && isApplied(session, result)) {
      pathsChangedBy(readParts(session, message)[at]).forEach(addFile);
    }
    // The index holds only the start of a long command.
    const command = block.use === "run" ? readParts(session, message)[at].target : scriptCommands(step);
    if (writes(command ?? "")) changes.commands++;
  }
  return changes;
}

function writes(command: string): boolean {
  const unquoted = command.replace(QUOTED, '""');
  return WRITING_COMMANDS.some((pattern) => pattern.test(unquoted));
}

function described({ files, commands }: Changes, mostFiles: number): string {
  return [
    files.size && `edited ${listed([...files], mostFiles)}`,
    commands && `ran ${counted(commands, "command")} that can change files`,
  ].filter(Boolean).join(", and ");
}
