import { messagePreview } from "../../plumbing/model/describe_message.ts";
import type { Edit } from "../../plumbing/model/edit.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { grouped } from "../../plumbing/model/text.ts";
import { messageAt } from "../../plumbing/read/address.ts";
import { freeSteps } from "../../plumbing/read/index_session.ts";
import type { ForkRecord } from "../../plumbing/write/fork_record.ts";
import { command, countFlag, listFlag, parsedFlag, usageError } from "../cli/command.ts";
import { openSession } from "../cli/open_session.ts";
import { contextChange } from "../edit/before_and_after.ts";
import { explain } from "../edit/explain.ts";
import { editFlags } from "../edit/flags.ts";
import { formatIndices, parseRanges, type Range } from "../edit/ranges.ts";
import { messagesOfTurns, removalFlags, removalOf } from "../edit/removal.ts";
import { addedNotes, repairNotes } from "../edit/removal_diff.ts";
import { applyEdit, prepare, reportEdit } from "../edit/run_edit.ts";
import { requireSome, selectRanges } from "../edit/select_ranges.ts";
import { counted } from "../output/numbers.ts";
import { plainLine } from "../output/plain.ts";
import { dim, red } from "../output/style.ts";

const MOST_TURNS_SHOWN = 20;

export default command({
  args: "[SESSION]",
  description:
    "Writes a fork without the turns that hold the selected messages: each goes with its prompt, steps and answers.\n" +
    "An index is what other commands print as @12, with or without the @. It belongs to one session, so that must be\n" +
    "named. The selections add up. The source is never changed.",
  examples: [
    'pare delete 1e0a84da --turn 4-6 --note "The retry idea failed: the API is not idempotent"',
    "pare delete 1e0a84da --indices 3,5,7 --dry-run",
    "pare delete 1e0a84da --range 120..340 --json",
    "pare delete 1e0a84da --from-bottom 1 --resume",
  ],
  flags: {
    ...removalFlags,
    indices: listFlag("I,J,...", "Select these messages"),
    range: parsedFlag("LO..HI", "Select these messages, both ends included", parseRanges),
    fromTop: countFlag("Select the first N messages"),
    fromBottom: countFlag("Select the last N messages"),
    ...editFlags,
  },
  async run(flags, [name]): Promise<void> {
    const { range, fromTop = 0, fromBottom = 0 } = flags;
    const given = [...flags.indices?.flatMap(parseRanges) ?? [], ...range ?? []];
    if ((name ?? flags.session) === undefined) {
      throw usageError("delete needs SESSION", "`pare list` shows the sessions.");
    }
    if (!given.length && !flags.turn && !fromTop && !fromBottom) {
      throw usageError("no messages selected", "Pass --turn, --indices, --range, --from-top or --from-bottom.");
    }
    const session = await openSession(flags, name, { quiet: true });
    for (const { to } of given) messageAt(session, to);
    const { messages: ranged, warnings } = selectRanges(
      { messages: session.messages, first: 0, naming: (indices) => `--indices ${indices.join(",")}` },
      [...given, ...ends(session.messages.length, fromTop, fromBottom)],
    );
    const messages = [...ranged, ...messagesOfTurns(session, flags.turn)];
    requireSome({ messages, warnings });
    const { selection, selector } = removalOf(messages, flags.note);
    if (flags.explain) return explain(session, selector, flags);
    const prepared = prepare(session, selection);
    freeSteps(session);
    const record = await applyEdit(session, { ...prepared, warnings: [...warnings, ...prepared.warnings] }, flags);
    await reportEdit(session, record, flags, () => summary(session, prepared.edits, record));
  },
});

function ends(total: number, fromTop: number, fromBottom: number): Range[] {
  return [
    { from: 0, to: Math.min(fromTop, total) - 1, named: false },
    { from: Math.max(0, total - fromBottom), to: total - 1, named: false },
  ];
}

function summary(session: Session, edits: readonly Edit[], record: ForkRecord): string[] {
  const { requested, paired_added: added, after_auto_pair: all } = record;
  const numbers = new Set(all.map((index) => session.messages[index].turn));
  const turns = session.turns.filter(({ number }) => numbers.has(number));
  const widened = added.length ? `, and ${grouped(added.length)} from the same turns and tool pairs` : "";
  return [
    `${record.dry_run ? "Would remove" : "Removed"} ${counted(requested.length, "selected message")}${widened}:`,
    dim(`  ${formatIndices(all)}`),
    ...turns.slice(0, MOST_TURNS_SHOWN).map(({ anchor, number }) =>
      `  ${red("-")} turn ${number} @${anchor.index}  ${plainLine(messagePreview(session, anchor, 60))}`
    ),
    ...turns.length > MOST_TURNS_SHOWN ? [`  and ${counted(turns.length - MOST_TURNS_SHOWN, "more turn")}`] : [],
    ...addedNotes(edits),
    ...repairNotes(session, edits),
    "",
    `Messages: ${grouped(record.total_messages_before)} → ${grouped(record.total_messages_after)}`,
    contextChange(record),
  ];
}
