import type { Fault } from "../model/fault.ts";
import type { Plan } from "../model/plan.ts";
import type { Session } from "../model/session.ts";
import { unreadableLines } from "../read/check_session.ts";

/** `message 3`, or `messages 3, 5, 8 and 12 more`. */
function listMessages(indices: readonly number[]): string {
  const more = indices.length > 5 ? ` and ${indices.length - 5} more` : "";
  return `message${indices.length === 1 ? "" : "s"} ${indices.slice(0, 5).join(", ")}${more}`;
}

export function fixedWarning(indices: readonly number[]): string {
  return `kept ${listMessages(indices)}: a header, a compaction boundary or a setting that the rest depends on`;
}

/** A warning for the lines that are not JSON, if there are any. */
export function unreadableWarnings(session: Session): string[] {
  const indices = unreadableLines(session).map(({ index }) => index);
  return indices.length ? [`skipped torn or unreadable lines: ${listMessages(indices)}`] : [];
}

/** What a person must know about the source's damage, and what became of it in the fork. */
export function damageWarnings(session: Session, plan: Plan, inherited: readonly Fault[]): string[] {
  const stranded = session.thread.filter(({ live }) => !live).length;
  const behind = session.linkFaults.filter(({ code, index }) =>
    code === "leaf-behind" && !plan.changes.get(index)?.fixes.length
  );
  return [
    ...unreadableWarnings(session),
    ...plan.flat && stranded
      ? [`a broken link had cut ${stranded} messages off the conversation, and the fork has them back`]
      : [],
    ...behind.map(({ message }) => `${message}, and the fork has only that much: \`pare repair\` brings back the rest`),
    ...inherited.slice(0, 3).map(({ index, message }) =>
      `the source's damage remains at message ${index}: ${message}. \`pare repair\` mends it`
    ),
  ];
}
