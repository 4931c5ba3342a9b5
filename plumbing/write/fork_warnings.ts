import { type Fault, isMended } from "../model/fault.ts";
import type { Plan } from "../model/plan.ts";
import type { Session } from "../model/session.ts";
import { listed } from "../model/text.ts";
import { unreadableLines } from "../read/check_session.ts";

/** `@3`, or `@3, @5, @8, @9, @11 and 12 more`. */
export function listMessages(indices: readonly number[]): string {
  return listed(indices.map((index) => `@${index}`), 5);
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
    ...behind.map(({ message }) =>
      `${message}, and the fork has only that much: \`pare repair\` of the source has the rest`
    ),
    ...inherited.slice(0, 3).map((fault) => {
      const wasTried = plan.changes.get(fault.index)?.fixes.includes(fault.code);
      const outlook = isMended(fault) && !wasTried ? "`pare repair` mends it" : "pare cannot mend it";
      return `the source's damage remains at @${fault.index}: ${fault.message}. ${outlook}`;
    }),
  ];
}
