import { PareError } from "../../plumbing/errors.ts";
import { conversationOf, messageNumbers } from "../../plumbing/model/describe_message.ts";
import type { Message, Session } from "../../plumbing/model/session.ts";
import { missingCalls } from "../../plumbing/plan/missing_calls.ts";
import { messageAt } from "../../plumbing/read/address.ts";
import { freeSteps } from "../../plumbing/read/index_session.ts";
import { noTerminalError, requireYes } from "../cli/ask.ts";
import { command, switchFlag, usageError } from "../cli/command.ts";
import { lostIndexHint } from "../cli/lost_index_hint.ts";
import { openSession } from "../cli/open_session.ts";
import { contextChange } from "../edit/before_and_after.ts";
import { explain } from "../edit/explain.ts";
import { type EditFlags, editFlags, inPlaceFlag } from "../edit/flags.ts";
import { areIndices, formatIndices, formatRanges, parseRanges, type Range } from "../edit/ranges.ts";
import { messagesOfTurns, removalFlags, removalOf } from "../edit/removal.ts";
import { removalDiff } from "../edit/removal_diff.ts";
import { applyEdit, prepare, type Prepared, reportEdit } from "../edit/run_edit.ts";
import { requireSome, type Selected, selectRanges } from "../edit/select_ranges.ts";
import { warn } from "../output/notify.ts";
import { printLines, writeErr } from "../output/print.ts";

const PAIRS = { scope: "pair" } as const;

export default command({
  args: "[RANGES] [SESSION]",
  description:
    "Writes a fork without the messages in RANGES, after showing the diff and asking. A call takes its result with it,\n" +
    "and the rest of the turn stays. @5-7,9 are indices, as every command prints them. Without the @ they are numbers\n" +
    "of conversation messages from 1, as `pare list SESSION` prints them.",
  examples: [
    "pare cut @40-58 1e0a84da --dry-run",
    'pare cut --turn 3 --note "Caching does not help: the query is the slow part"',
    "pare cut 5-7,9 --yes --resume",
  ],
  flags: {
    ...removalFlags,
    yes: switchFlag("Do not ask; required without a terminal", "y"),
    force: switchFlag("Go past a dependency warning, and remove a selected result's call too"),
    inPlace: inPlaceFlag,
    ...editFlags,
  },
  async run(flags, args): Promise<void> {
    // With --turn, a lone argument is the session.
    const [text = "", name] = flags.turn && args.length === 1 && !areIndices(args[0]) ? ["", args[0]] : args;
    const ranges = parseRanges(text), byNumber = ranges.length > 0 && !areIndices(text);
    if (!ranges.length && !flags.turn) {
      throw usageError("cut needs RANGES or --turn", lostIndexHint("Ranges look like @5-7,9."));
    }
    const session = await openSession(flags, name, { quiet: true });
    const selected = byNumber ? selectNumbers(session, ranges) : selectIndices(session, ranges);
    const messages = [...selected.messages, ...messagesOfTurns(session, flags.turn)];
    requireSome({ ...selected, messages });
    const dependency = dependencyWarning(session, messages, byNumber);
    if (dependency && !flags.force) {
      const hint = "Nothing was written. Select the call too, or pass --force to take it.";
      throw new PareError("dependency", dependency, hint);
    }
    const { selection, selector } = removalOf(messages, flags.note);
    if (flags.explain) return explain(session, selector, flags, PAIRS);
    const complete = prepare(session, selection, PAIRS), { edits, warnings } = complete;
    const prepared = { ...complete, warnings: [...selected.warnings, ...dependency ? [dependency] : [], ...warnings] };
    // An edit in place takes the bodies away, so the diff is made first.
    const asks = !flags.yes && !flags.dryRun;
    const diff = flags.json && !asks ? [] : removalDiff(session, edits, byNumber ? messageNumbers(session) : undefined);
    const said = asks ? await confirmCut(session, prepared, diff, flags) : [];
    freeSteps(session);
    const record = await applyEdit(session, prepared, flags);
    const news = flags.json ? record : { ...record, warnings: record.warnings.filter((one) => !said.includes(one)) };
    await reportEdit(session, news, flags, () => asks ? [] : [diff.join("\n"), "", contextChange(record)]);
  },
});

/** A range of indices also spans bookkeeping and set-up, which belong to no turn and stay. */
function selectIndices(session: Session, ranges: readonly Range[]): Selected {
  for (const { to } of ranges) messageAt(session, to);
  const selected = selectRanges({ messages: session.messages, first: 0, naming: formatIndices }, ranges);
  const named = new Set(ranges.filter(({ named }) => named).map(({ from }) => from));
  const isMeant = ({ index, turn, blocks }: Message): boolean =>
    named.has(index) || (turn !== null && blocks.length > 0);
  return { ...selected, messages: selected.messages.filter(isMeant) };
}

function selectNumbers(session: Session, ranges: readonly Range[]): Selected {
  const messages = conversationOf(session), outside = ranges.find(({ from, to }) => from < 1 || to > messages.length);
  if (outside) {
    const number = outside.from < 1 ? outside.from : outside.to;
    const cause = `number ${number} is out of range: the conversation has ${messages.length} messages, counted from 1`;
    throw new PareError("out-of-range", cause, "`pare list SESSION` shows their numbers.");
  }
  return selectRanges({ messages, first: 1, naming: (numbers) => `its own number, ${numbers.join(",")}` }, ranges);
}

function dependencyWarning(session: Session, selected: readonly Message[], byNumber: boolean): string | undefined {
  const missing = missingCalls(session, selected);
  if (!missing.length) return undefined;
  const numbers = messageNumbers(session);
  const list = (side: "result" | "call"): string => {
    const messages = missing.map((pair) => pair[side]), indices = formatIndices(messages.map(({ index }) => index));
    return byNumber ? `number ${formatRanges(messages.flatMap((message) => numbers.get(message) ?? []))}` : indices;
  };
  return `tool-call dependency: a result (${list("result")}) is selected without its call (${list("call")})`;
}

/** Tries the cut first, so that nobody is asked about one that would be refused. Gives the warnings that it showed. */
async function confirmCut(
  session: Session,
  prepared: Prepared,
  diff: readonly string[],
  flags: EditFlags,
): Promise<readonly string[]> {
  if (flags.json) writeErr(`${diff.join("\n")}\n`);
  else printLines(diff);
  if (!Deno.stdin.isTerminal()) throw noTerminalError("written");
  const trial = await applyEdit(session, prepared, { ...flags, dryRun: true });
  trial.warnings.forEach(warn);
  const question = `\n${contextChange(trial)}\n${flags.inPlace ? "Rewrite the session" : "Write the fork"}?`;
  requireYes(question, "written");
  return trial.warnings;
}
