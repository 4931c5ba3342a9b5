import { type Breakdown, breakdownOf, totalOf } from "../model/context_tokens.ts";
import type { Edit } from "../model/edit.ts";
import { type Fault, isMended } from "../model/fault.ts";
import { MessageSet } from "../model/message_set.ts";
import { isDropped, type Plan } from "../model/plan.ts";
import { type Session, UNREADABLE } from "../model/session.ts";
import { listed } from "../model/text.ts";
import { unreadableLines } from "../read/check_session.ts";

/** What an edit did, or would do. Every editing command prints this with `--json`. */
export type ForkRecord = {
  readonly path: string;
  readonly session_id: string;
  readonly source_path: string;
  readonly new_session_id: string | null;
  readonly new_path: string | null;
  readonly resume_command: string | null;
  /** The number of messages that got another parent. */
  readonly parent_uuid_relinked: number;
  readonly requested: readonly number[];
  readonly after_auto_pair: readonly number[];
  readonly paired_added: readonly number[];
  /** The lines that nobody selected and a safe fork cannot keep. */
  readonly also_removed: readonly { readonly index: number; readonly reason: string }[];
  readonly total_messages_before: number;
  /** The source's lines that remain. */
  readonly total_messages_after: number;
  readonly context_tokens_before: number;
  readonly context_tokens_after: number;
  readonly context_by_kind_before: Breakdown;
  readonly context_by_kind_after: Breakdown;
  /** The snapshot of what was replaced, for `rollback`. */
  readonly snapshot: string | null;
  /** Whether pare's archive keeps what the fork refers to. False if it refers to nothing, and in a dry run. */
  readonly archived: boolean;
  readonly dry_run: boolean;
  readonly saved: boolean;
  readonly warnings: readonly string[];
};

/** The record of an edit that finds nothing to do. */
export function unchangedRecord(session: Session, dryRun: boolean): ForkRecord {
  const context = breakdownOf(session, session.thread);
  return {
    path: session.path,
    session_id: session.id,
    source_path: session.path,
    new_session_id: null,
    new_path: null,
    resume_command: null,
    parent_uuid_relinked: 0,
    requested: [],
    after_auto_pair: [],
    paired_added: [],
    also_removed: [],
    total_messages_before: session.messages.length,
    total_messages_after: session.messages.length,
    context_tokens_before: totalOf(context),
    context_tokens_after: totalOf(context),
    context_by_kind_before: context,
    context_by_kind_after: context,
    snapshot: null,
    archived: false,
    dry_run: dryRun,
    saved: false,
    warnings: [],
  };
}

/** Which messages were selected, which came with them, and which had to go besides. */
export function indicesOf(
  { messages }: Session,
  plan: Plan,
  edits: readonly Edit[],
): Pick<ForkRecord, "requested" | "after_auto_pair" | "paired_added" | "also_removed"> {
  const requested = new MessageSet(messages), selected = new MessageSet(messages), repairs = new Map<number, string>();
  for (const { op, index, reason, added_by } of edits) {
    const message = messages[index];
    if (op === "flatten" || op === "note" || op === "relink") continue;
    if (added_by === "relink" || message.type === UNREADABLE) {
      if (isDropped(plan, message)) repairs.set(index, reason);
      continue;
    }
    selected.add(message);
    if (!added_by) requested.add(message);
  }
  const all = messages.filter((message) => selected.has(message)).map(({ index }) => index);
  const others = [...repairs].filter(([index]) => !selected.has(messages[index])).sort(([a], [b]) => a - b);
  return {
    requested: all.filter((index) => requested.has(messages[index])),
    after_auto_pair: all,
    paired_added: all.filter((index) => !requested.has(messages[index])),
    also_removed: others.map(([index, reason]) => ({ index, reason })),
  };
}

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
