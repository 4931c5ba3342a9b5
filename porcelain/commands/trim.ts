import { isLog } from "../../plumbing/log/find_logs.ts";
import { threadPlaces } from "../../plumbing/model/bodies.ts";
import { isSpoken } from "../../plumbing/model/describe_message.ts";
import type { Edit } from "../../plumbing/model/edit.ts";
import { FORGOTTEN, type Session } from "../../plumbing/model/session.ts";
import { threadSteps } from "../../plumbing/model/steps.ts";
import { grouped } from "../../plumbing/model/text.ts";
import type { Cut } from "../../plumbing/pick/stale/cut.ts";
import { pickStale, planStale } from "../../plumbing/pick/stale/pick_stale.ts";
import { freeSteps } from "../../plumbing/read/index_session.ts";
import type { ForkRecord } from "../../plumbing/write/fork_record.ts";
import { chooseSession, loadSession } from "../cli/choose_session.ts";
import { command, switchFlag } from "../cli/command.ts";
import { explain } from "../edit/explain.ts";
import { editFlags, inPlaceFlag, trimFlags, trimOptions, trimWords } from "../edit/flags.ts";
import { beforeAndAfter, contextChange, reportEdit } from "../edit/outcome.ts";
import { applyEdit, prepare } from "../edit/run_edit.ts";
import { counted } from "../output/numbers.ts";
import { dim } from "../output/style.ts";

export default command({
  args: "[SESSION]",
  description:
    "Writes a much smaller fork of a session. Every prompt and answer stays word for word, with the standing\n" +
    "instructions, the current plan and the latest steps. Older steps are folded into logs of what was read, changed\n" +
    "and run, which the agent can expand with `pare recall`. The source is left alone.",
  examples: ["pare trim", "pare trim 1e0a84da --dry-run", "pare trim 1e0a84da --budget 50k --resume"],
  flags: {
    ...trimFlags,
    interactive: switchFlag("Review the trim in the terminal UI first", "i"),
    inPlace: inPlaceFlag,
    ...editFlags,
  },
  async run(flags, [name]): Promise<void> {
    const file = await chooseSession(flags, name), options = await trimOptions(flags);
    if (flags.explain && !flags.interactive) {
      return explain(file, { command: "pick-stale", flags: trimWords(options) }, flags);
    }
    const session = await loadSession(file, { liveOnly: true, quiet: true });
    if (flags.interactive) {
      return (await import("../tui/edit_session.ts")).review(session, pickStale(session, options), flags);
    }
    const prepared = planStale(session, options, (selection) => prepare(session, selection)).planned;
    freeSteps(session);
    const record = await applyEdit(session, prepared, flags);
    await reportEdit(session, record, flags, () => trimSummary(session, prepared.edits, record, options.budget));
  },
});

/** What a trim did, for a person. */
function trimSummary(session: Session, edits: readonly Edit[], record: ForkRecord, budget?: number): string[] {
  if (!edits.length) return nothingToTrim(record.context_tokens_before, budget);
  const rows = Object.entries(rowsOf(session, edits)).filter(([, items]) => items.some(Boolean));
  const isRecallable = edits.some(({ op }) => op === "fold" || op === "stub");
  const fits = budget !== undefined && record.context_tokens_before <= budget;
  return [
    ...fits ? [`It already fits the budget of ${grouped(budget)}: the fork only leaves out what is never sent.`] : [],
    contextChange(record),
    ...beforeAndAfter(record),
    ...rows.map(([label, items]) => `  ${label.padEnd(12)} ${items.filter(Boolean).join(", ")}`),
    ...isRecallable ? [dim("  The agent gets back what is folded or shortened with `pare recall`.")] : [],
  ];
}

function nothingToTrim(tokens: number, budget: number | undefined): string[] {
  const size = `${grouped(tokens)} tokens`;
  if (budget === undefined) {
    return [`Nothing to trim: its ${size} are all of the kinds that a trim keeps. It is unchanged.`];
  }
  return [
    `Nothing to trim: its ${size} already fit the budget of ${grouped(budget)}. It is unchanged.`,
    "A trim with a lower budget, or with none, folds the old steps.",
  ];
}

function rowsOf(session: Session, edits: readonly Edit[]): Record<string, (string | 0 | false)[]> {
  const blocks = threadPlaces(session).map(({ block }) => block), asked = edits.filter(({ added_by }) => !added_by);
  const spoken = (kind: string): number => blocks.filter((block) => block.kind === kind && isSpoken(block)).length;
  const made = (op: Edit["op"], ...reasons: Cut["reason"][]): Edit[] =>
    asked.filter((edit) => edit.op === op && reasons.some((reason) => reason === edit.reason));
  const some = ({ length }: readonly Edit[], one: string, many?: string): string | 0 =>
    length && counted(length, one, many);
  const folds = asked.filter(({ op }) => op === "fold"), steps = threadSteps(session).filter((step) => !isLog(step));
  const folded = new Set(folds.map(({ index, block = 0 }) => session.messages[index].blocks[block]));
  const kept = steps.filter(({ call }) => call && !folded.has(call.block)).length;
  const narration = made("fold", "narration"), answers = made("fold", "old-answer");
  const isCounted = folds.some((edit) => edit.op === "fold" && edit.horizon !== undefined);
  const hasUnsent = session.messages.some(({ live, role, type }) =>
    type === FORGOTTEN || (!live && role === "assistant")
  );
  return {
    "Kept": [
      counted(spoken("prompt"), "prompt"),
      counted(spoken("answer") - narration.length - answers.length, "answer"),
      blocks.some(({ use }) => use === "summary") && "the summary",
      kept && counted(kept, "step"),
    ],
    "Folded": [
      steps.length > kept &&
      `${counted(steps.length - kept, "older step")}${isCounted ? " (the oldest only counted)" : ""}`,
      narration.length && `${counted(narration.length, "remark")} between steps${isCounted ? "" : " (word for word)"}`,
      some(answers, "older answer"),
      some(made("fold", "old-log"), "earlier log"),
    ],
    "Shortened": [
      some(made("stub", "old-step", "old-report", "old-output", "long-result"), "long output"),
      some(made("stub", "repeated"), "repeated text"),
      some(made("stub", "skill"), "skill"),
      some(made("stub", "old-image"), "old image"),
      some(made("stub", "snapshot"), "file snapshot"),
    ],
    "Left out": [
      made("drop", "thinking").length && "thinking",
      made("drop", "superseded").length && "outdated reminders",
      hasUnsent && "what was already compacted or rewound",
    ],
    "Mended": [edits.some(({ op }) => op === "mend") && "damage that would have kept it from resuming whole"],
  };
}
