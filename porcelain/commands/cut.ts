import { PareError } from "../../plumbing/errors.ts";
import { conversationOf } from "../../plumbing/model/describe_message.ts";
import type { Message, Session } from "../../plumbing/model/session.ts";
import { missingCalls } from "../../plumbing/plan/missing_calls.ts";
import { messageNumbers } from "../../plumbing/read/message_numbers.ts";
import { command, switchFlag } from "../cli/command.ts";
import { openSession } from "../cli/open_session.ts";
import { contextChange } from "../edit/before_and_after.ts";
import { explain } from "../edit/explain.ts";
import { type EditFlags, editFlags, inPlaceFlag } from "../edit/flags.ts";
import { formatRanges, parseRanges, type Range } from "../edit/ranges.ts";
import { removalDiff } from "../edit/removal_diff.ts";
import { applyEdit, prepare, type Prepared, reportEdit } from "../edit/run_edit.ts";
import { type Selected, selectRanges } from "../edit/select_ranges.ts";
import { warn } from "../output/notify.ts";
import { printLines, writeErr } from "../output/print.ts";

const PAIRS = { scope: "pair" } as const;

export default command({
  args: "RANGES [SESSION]",
  description:
    "Writes a fork without the messages in RANGES, such as 5-7,9, after showing the diff and asking. The numbers\n" +
    "count from 1, as `pare list SESSION` and `pare suggest` print them. A call takes its result with it, and the\n" +
    "rest of the turn stays.",
  examples: ["pare cut 5-7,9 1e0a84da", "pare cut 12 1e0a84da --dry-run", "pare cut 40-58 --yes --resume"],
  flags: {
    yes: switchFlag("Do not ask; required without a terminal", "y"),
    force: switchFlag("Go past a dependency warning, and remove a selected result's call too"),
    inPlace: inPlaceFlag,
    ...editFlags,
  },
  async run(flags, [text, name]): Promise<void> {
    const ranges = parseRanges(text), session = await openSession(flags, name, { quiet: true });
    const selected = select(session, ranges);
    const indices = selected.messages.map(({ index }) => index);
    const dependency = dependencyWarning(session, selected.messages);
    if (dependency && !flags.force) {
      const hint = "Nothing was written. Select the call too, or pass --force to take it.";
      throw new PareError("dependency", dependency, hint);
    }
    if (flags.explain) return explain(session, { indices }, flags, PAIRS);
    const complete = prepare(session, indices, PAIRS), { edits, warnings } = complete;
    const prepared = { ...complete, warnings: [...selected.warnings, ...dependency ? [dependency] : [], ...warnings] };
    // An edit in place takes the bodies away, so the diff is made first.
    const diff = removalDiff(session, edits), asks = !flags.yes && !flags.dryRun;
    const said = asks ? await confirmCut(session, prepared, diff, flags) : [];
    const record = await applyEdit(session, prepared, flags);
    const news = flags.json ? record : { ...record, warnings: record.warnings.filter((one) => !said.includes(one)) };
    await reportEdit(session, news, flags, () => asks ? [] : [diff.join("\n"), "", contextChange(record)]);
  },
});

function select(session: Session, ranges: readonly Range[]): Selected {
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
  const list = (side: "result" | "call"): string =>
    formatRanges(missing.flatMap((pair) => messageNumbers(session).get(pair[side]) ?? []));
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
  if (!Deno.stdin.isTerminal()) {
    throw new PareError("usage", "nothing was written: there is no terminal to ask on", "Pass --yes to go ahead.");
  }
  const trial = await applyEdit(session, prepared, { ...flags, dryRun: true });
  trial.warnings.forEach(warn);
  // Deno's own `confirm` writes to stdout, which may be JSON or a pipe.
  writeErr(`\n${contextChange(trial)}\n${flags.inPlace ? "Rewrite the session" : "Write the fork"}? [y/N] `);
  const line = new Uint8Array(256), answer = new TextDecoder().decode(line.subarray(0, Deno.stdin.readSync(line) ?? 0));
  if (!/^\s*y(es)?\s*$/i.test(answer)) throw new PareError("cancelled", "cancelled: nothing was written");
  return trial.warnings;
}
