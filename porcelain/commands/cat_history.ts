import { catHistory, type HistoryOptions } from "../../plumbing/compact/cat_history.ts";
import { liveHistory } from "../../plumbing/compact/live_history.ts";
import { undoneHistory } from "../../plumbing/compact/undone_history.ts";
import { asNumber, asString } from "../../plumbing/jsonl/json.ts";
import { emptyPlan } from "../../plumbing/plan/check_plan.ts";
import { parseTokenAmount } from "../../plumbing/settings/parse_token_amount.ts";
import { chooseSession, sessionFlags } from "../cli/choose_session.ts";
import { command, parsedFlag, switchFlag, usageError } from "../cli/command.ts";
import { currentSettings } from "../cli/current_settings.ts";
import { readSelection } from "../cli/read_selection.ts";
import { stdinObject } from "../cli/stdin.ts";
import { printRecords } from "../output/print.ts";

export default command({
  args: "[SESSION]",
  description:
    "Prints one record with the history that a compaction would leave, in the form that the agent's extension\n" +
    "hands to its client. Nothing is written. The extensions that `pare setup` installs run this to compact.",
  examples: [
    "pare cat-history 1e0a84da --window 200k | jq .context_tokens_after",
    "pare pick-stale 1e0a84da --keep 0 | pare cat-history --plan",
  ],
  flags: {
    window: parsedFlag("TOKENS", "The model's window, of which the history may fill `compact.share`", parseTokenAmount),
    plan: switchFlag("Apply the selection or plan on stdin, in place of a trim"),
    held: switchFlag("Read from stdin what the client holds in memory, and any summary, as its extension states them"),
    undo: switchFlag("Print the history from before the last compaction, with all that has come since"),
    ...sessionFlags,
  },
  async run(flags, [name]): Promise<void> {
    if (flags.plan && flags.held) throw usageError("--plan and --held both read stdin");
    const { compact: { share, summary: wantsSummary }, trim: { keep, keepTools } } = await currentSettings();
    const limit = flags.window === undefined ? undefined : Math.floor(flags.window * share);
    if (flags.plan) {
      const input = await readSelection(flags, name);
      if (!input) throw emptyPlan();
      return printRecords([catHistory(input.session, { limit, selection: input.selection })]);
    }
    const held = flags.held ? stdinObject("--held") : {};
    if (flags.undo) {
      return printRecords([await undoneHistory(await chooseSession(flags, name), { held, window: flags.window })]);
    }
    if (held.can_summarise === true && wantsSummary) return printRecords([{ outcome: "wants-summary" }]);
    const options: HistoryOptions = {
      limit,
      keep,
      keepTools,
      held,
      overhead: asNumber(held.overhead),
      summary: asString(held.summary),
      wholeAfter: asString(held.whole_after),
      lastResort: held.can_summarise === false,
    };
    printRecords([await liveHistory(await chooseSession(flags, name), options, flags.held)]);
  },
});
