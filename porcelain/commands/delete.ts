import { messageAt } from "../../plumbing/read/address.ts";
import { freeSteps } from "../../plumbing/read/index_session.ts";
import { loadChosen } from "../cli/choose_session.ts";
import { command, countFlag, listFlag, parsedFlag, usageError } from "../cli/command.ts";
import { explain } from "../edit/explain.ts";
import { editFlags } from "../edit/flags.ts";
import { contextChange, reportEdit } from "../edit/outcome.ts";
import { parseRanges, type Range } from "../edit/ranges.ts";
import { prepareRemoval, removalFlags, selectionOf, selectRanges } from "../edit/removal.ts";
import { removalSummary } from "../edit/removal_summary.ts";
import { applyEdit } from "../edit/run_edit.ts";

export default command({
  args: "[SESSION]",
  description:
    "Writes a fork without the turns that hold the selected messages: each goes with its prompt, steps and answers.\n" +
    "An index is what other commands print as @12, with or without the @. It belongs to one session, so that must be\n" +
    "named. The selections add up. The source is never changed. `pare cut --turn` does the same, and asks first.",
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
    const session = await loadChosen(flags, name, { quiet: true });
    for (const { to } of given) messageAt(session, to);
    const selected = selectRanges(
      { messages: session.messages, first: 0, naming: (indices) => `--indices ${indices.join(",")}` },
      [...given, ...ends(session.messages.length, fromTop, fromBottom)],
    );
    const prepared = prepareRemoval(session, selectionOf(session, selected, flags));
    if (flags.explain) return explain(session, prepared.selector, flags);
    const summary = flags.json ? [] : removalSummary(session, prepared.edits, { done: !flags.dryRun });
    freeSteps(session);
    const warnings = [...selected.warnings, ...prepared.warnings];
    const record = await applyEdit(session, { ...prepared, warnings }, flags);
    await reportEdit(session, record, flags, () => [...summary, "", contextChange(record)]);
  },
});

function ends(total: number, fromTop: number, fromBottom: number): Range[] {
  return [
    { from: 0, to: Math.min(fromTop, total) - 1, named: false },
    { from: Math.max(0, total - fromBottom), to: total - 1, named: false },
  ];
}
