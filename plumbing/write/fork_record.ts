import { type Breakdown, breakdownOf, totalOf } from "../model/context_tokens.ts";
import type { Edit } from "../model/edit.ts";
import { MessageSet } from "../model/message_set.ts";
import { isDropped, type Plan } from "../model/plan.ts";
import { type Session, UNREADABLE } from "../model/session.ts";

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
export function selectionOf(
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
