import { blockText } from "../model/bodies.ts";
import { MISSING_RESULT } from "../model/note.ts";
import type { Place, Session } from "../model/session.ts";
import { digestOf } from "../model/text.ts";

export const MISSING_DIGEST: number = digestOf(MISSING_RESULT);
const LONG_FOLDER = 16;

/** What a result or a report says, without what its client wraps it in. */
export function outputOf(session: Session, place: Place): string {
  const text = blockText(session, place);
  return session.agent.format.unwrap?.(text) ?? text;
}

/** Whether this result of an edit shows that the edit was made. */
export function isApplied(session: Session, result: Place): boolean {
  const { kind, failed, digest, stubbed } = result.block, { showsApplied } = session.agent.format;
  if (kind !== "result" || digest === MISSING_DIGEST) return false;
  return showsApplied && failed !== false && !stubbed ? showsApplied(blockText(session, result)) : !failed;
}

/** Text with paths relative to the session's folder. */
export function withRelativePaths({ about: { cwd = "" } }: Session, text: string): string {
  // A worktree often lies beside the project.
  const parent = cwd.slice(0, cwd.lastIndexOf("/") + 1);
  if (cwd.length < 2 || !text.includes(parent)) return text;
  const inside = text.replaceAll(`${cwd}/`, "").replaceAll(`${cwd} `, ". ");
  // Git Bash is given the paths of Windows with either slash.
  if (cwd.includes("\\")) return inside.replaceAll(`${cwd}\\`, "").replaceAll(`${cwd.replaceAll("\\", "/")}/`, "");
  return parent.length > LONG_FOLDER ? inside.replaceAll(parent, "../") : inside;
}
