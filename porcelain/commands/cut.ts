import { PareError } from "../../plumbing/errors.ts";
import { conversationOf, labelledText, messageNumbers } from "../../plumbing/model/describe_message.ts";
import type { Edit } from "../../plumbing/model/edit.ts";
import type { Message, Session } from "../../plumbing/model/session.ts";
import { oneLine, shortId } from "../../plumbing/model/text.ts";
import { type ClosureOptions, missingCalls } from "../../plumbing/plan/pair_closure.ts";
import { removedTokens } from "../../plumbing/plan/removals.ts";
import { messageAt } from "../../plumbing/read/address.ts";
import { freeSteps } from "../../plumbing/read/index_session.ts";
import { noTerminalError, requireYes } from "../cli/ask.ts";
import { loadChosen } from "../cli/choose_session.ts";
import { command, lostIndexHint, switchFlag, usageError } from "../cli/command.ts";
import { explain } from "../edit/explain.ts";
import { type EditFlags, editFlags, inPlaceFlag } from "../edit/flags.ts";
import { contextChange, reportEdit } from "../edit/outcome.ts";
import { areIndices, formatIndices, formatRanges, parseRanges, type Range } from "../edit/ranges.ts";
import {
  messagesOfTurns,
  prepareRemoval,
  removalFlags,
  type Selected,
  selectionOf,
  selectRanges,
} from "../edit/removal.ts";
import { noteLines, removalSummary } from "../edit/removal_summary.ts";
import { applyEdit, type Prepared } from "../edit/run_edit.ts";
import { subjectPreview } from "../inspect/subject_preview.ts";
import { warn } from "../output/notify.ts";
import { plainLine } from "../output/plain.ts";
import { printErr, printLines } from "../output/print.ts";
import { dim, red } from "../output/style.ts";

/** Digits alone can also be part of a session's id. */
const LIKE_RANGES = /^\s*@|^[\d\s,.-]*$/;
const LIKE_ID = /^\d{7}/;
const ABOUT_NUMBERS = "Bare numbers count single messages. For the turns that `pare read` shows, use --turn.";

export default command({
  args: "[SESSION] [RANGES]",
  description:
    "Removes whole turns, or single steps and messages. It shows what will go, asks, and writes a fork: the session\n" +
    "itself is left alone. `pare info` says what is worth cutting, and `pare undo` takes a cut back.\n\n" +
    "--turn takes the numbers that `pare read` shows. RANGES, before or after SESSION, are indices as pare prints\n" +
    "them: @40-58,61. A call and its result always go together, and the rest of their turn stays. Without the @, RANGES\n" +
    "are the numbers of messages that `pare list SESSION` shows.\n\n" +
    "A cut undoes nothing on disk. If the removed steps changed files, you and the agent are told.",
  examples: [
    'pare cut 1e0a84da --turn 7-9 --note "Caching does not help: the query is the slow part"',
    "pare cut 1e0a84da @40-58 --dry-run",
    "pare cut --turn 3 --yes --resume",
  ],
  flags: {
    ...removalFlags,
    yes: switchFlag("Do not ask; required without a terminal", "y"),
    force: switchFlag("Where RANGES has no @: take a selected result's call too, instead of stopping"),
    inPlace: inPlaceFlag,
    ...editFlags,
  },
  async run(flags, args): Promise<void> {
    const { text, name } = sortArguments(args, flags.turn !== undefined);
    const ranges = parseRanges(text), byNumber = ranges.length > 0 && !areIndices(text);
    if (!ranges.length && !flags.turn) {
      const hint = "Pass --turn 7-9 for whole turns, or RANGES such as @5-7,9. `pare info` says what is worth cutting.";
      throw usageError("cut needs RANGES or --turn", lostIndexHint(hint));
    }
    const session = await loadChosen(flags, name, { quiet: true });
    const selected = byNumber ? selectNumbers(session, ranges) : selectIndices(session, ranges);
    const selection = selectionOf(session, selected, flags);
    const dependency = byNumber &&
      dependencyWarning(session, [...selected.messages, ...messagesOfTurns(session, flags.turn)]);
    if (dependency && !flags.force) {
      const hint = `Nothing was written. Select the call too, or pass --force to take it.\n${ABOUT_NUMBERS}`;
      throw new PareError("dependency", dependency, hint);
    }
    const widening: ClosureOptions = ranges.length ? { scope: "pair" } : {};
    const removal = prepareRemoval(session, selection, widening), { edits } = removal;
    if (flags.explain) return explain(session, removal.selector, flags, widening);
    if (byNumber && flags.turn) {
      const meant = [...flags.turn, text].join(",");
      warn(`${text} stands apart from --turn, so it counts single messages. For turns, write --turn ${meant}`);
    }
    const warnings = [...selected.warnings, ...dependency ? [dependency] : [], ...removal.warnings];
    const prepared = { ...removal, warnings };
    // An edit in place takes the bodies away, so the diff is made first.
    const asks = !flags.yes && !flags.dryRun, done = flags.yes && !flags.dryRun;
    const describe = (): string[] => byNumber ? numberedDiff(session, edits) : removalSummary(session, edits, { done });
    const diff = flags.json && !asks ? [] : [...describe(), ...lonePromptHints(session, edits)];
    const said = asks ? await confirmCut(session, prepared, diff, flags) : [];
    freeSteps(session);
    const record = await applyEdit(session, prepared, flags);
    const news = flags.json ? record : { ...record, warnings: record.warnings.filter((one) => !said.includes(one)) };
    await reportEdit(session, news, flags, () => asks ? [] : [diff.join("\n"), "", contextChange(record)]);
  },
});

/** Tells RANGES from SESSION, which may come first or last. */
function sortArguments([first, second]: readonly string[], hasTurns: boolean): { text: string; name?: string } {
  if (first === undefined || areIndices(first)) return { text: first ?? "", name: second };
  const isRanges = (word: string): boolean => LIKE_RANGES.test(word) && !LIKE_ID.test(word);
  if (second === undefined) return hasTurns || !isRanges(first) ? { text: "", name: first } : { text: first };
  // Where neither can be read as ranges, the error is to be about the shorter.
  const sessionIsFirst = areIndices(second) || (!isRanges(first) && (isRanges(second) || second.length < first.length));
  return sessionIsFirst ? { text: second, name: first } : { text: first, name: second };
}

/** Whoever cuts a prompt by its index may have meant its turn. */
function lonePromptHints({ turns }: Session, edits: readonly Edit[]): string[] {
  const dropped = new Set(edits.filter(({ op }) => op === "drop").map(({ index }) => index));
  const stays = ({ index, role, blocks }: Message): boolean =>
    role === "assistant" && blocks.length > 0 && !dropped.has(index);
  const numbers = turns.filter(({ anchor, messages }) => dropped.has(anchor.index) && messages.some(stays))
    .map(({ number }) => number);
  if (!numbers.length) return [];
  return [dim(`The work that followed the prompt stays. To remove that too, use --turn ${formatRanges(numbers)}.`)];
}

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

function dependencyWarning(session: Session, selected: readonly Message[]): string | undefined {
  const missing = missingCalls(session, selected);
  if (!missing.length) return undefined;
  const numbers = messageNumbers(session);
  const list = (side: "result" | "call"): string =>
    `number ${formatRanges(missing.flatMap((pair) => numbers.get(pair[side]) ?? []))}`;
  return `tool-call dependency: a result (${list("result")}) is selected without its call (${list("call")})`;
}

/** Tries the cut first, so that nobody is asked about one that would be refused. Gives the warnings that it showed. */
async function confirmCut(
  session: Session,
  prepared: Prepared,
  diff: readonly string[],
  flags: EditFlags,
): Promise<readonly string[]> {
  if (flags.json) printErr(diff);
  else printLines(diff);
  if (!Deno.stdin.isTerminal()) throw noTerminalError("written");
  const trial = await applyEdit(session, prepared, { ...flags, dryRun: true });
  trial.warnings.forEach(warn);
  const question = `\n${contextChange(trial)}\n${flags.inPlace ? "Rewrite the session" : "Write the fork"}?`;
  requireYes(question, "written");
  return trial.warnings;
}

const PREVIEW_LENGTH = 60;

/** What a cut by numbers removes, a message to a line. It has excise's form, in which a "turn" is a message. */
function numberedDiff(session: Session, edits: readonly Edit[]): string[] {
  const drops = edits.filter(({ op, added_by }) => op === "drop" && added_by !== "relink");
  const removed = [...Map.groupBy(drops, ({ index }) => index).values()], numbers = messageNumbers(session);
  const pulledIn = removed.filter(isPulledIn).length;
  return [
    `Will remove ${removed.length} turn(s) (including ${pulledIn} pulled in by tool-call dependency):`,
    ...removed.map((ofMessage) => `  ${red("-")} ${row(session, ofMessage, numbers)}`),
    ...noteLines(session, edits),
    dim(ABOUT_NUMBERS),
  ];
}

function isPulledIn(edits: readonly Edit[]): boolean {
  return edits.every(({ added_by }) => added_by === "pair-closure");
}

function row(session: Session, edits: readonly Edit[], numbers: ReadonlyMap<Message, number>): string {
  const { index, block: at } = edits[0], message = session.messages[index];
  const number = numbers.get(message), id = message.id ? shortId(message.id) : `@${index}`;
  const preview = at === undefined
    ? subjectPreview(session, message, PREVIEW_LENGTH)
    : oneLine(labelledText(session, { message, at, block: message.blocks[at] }), PREVIEW_LENGTH);
  const remarks = [
    number && `number ${number}`,
    `@${index}`,
    isPulledIn(edits) && "dep",
    at !== undefined && edits.length < message.blocks.length && "in part",
    !message.live && "not live",
  ].filter(Boolean).join(", ");
  const tokens = removedTokens(session, edits);
  return `${plainLine(id)}  [${message.role}] ~${tokens}t  ${plainLine(preview)} ${dim(`(${remarks})`)}`;
}
