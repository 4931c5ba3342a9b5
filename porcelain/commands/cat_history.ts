import { catHistory } from "../../plumbing/compact/cat_history.ts";
import { liveHistory } from "../../plumbing/compact/live_history.ts";
import { emptyPlan } from "../../plumbing/plan/check_plan.ts";
import { parseTokenAmount } from "../../plumbing/settings/parse_token_amount.ts";
import { command, parsedFlag, switchFlag, usageError } from "../cli/command.ts";
import { currentSettings } from "../cli/current_settings.ts";
import { chooseSession, sessionFlags } from "../cli/open_session.ts";
import { readSelection } from "../cli/read_selection.ts";
import { stdinObject } from "../cli/stdin.ts";
import { printRecords } from "../output/print.ts";

export default command({
  args: "[SESSION]",
  description:
    "Prints one record with the history that a trim would leave, in the form that the agent's extension hands\n" +
    "to its client. Nothing is written. The extensions that `pare setup` installs run this to compact.",
  examples: [
    "pare cat-history 1e0a84da --window 200k | jq .context_tokens_after",
    "pare pick-stale 1e0a84da --keep 0 | pare cat-history --plan",
  ],
  flags: {
    window: parsedFlag("TOKENS", "The model's window, of which the history may fill `compact.share`", parseTokenAmount),
    plan: switchFlag("Apply the selection or plan on stdin, in place of a trim"),
    held: switchFlag("Read from stdin what the client holds in memory, as its extension states it"),
    ...sessionFlags,
  },
  async run(flags, [name]): Promise<void> {
    if (flags.plan && flags.held) throw usageError("--plan and --held both read stdin");
    const { compact: { share }, trim: { keep, keepTools } } = await currentSettings();
    const limit = flags.window === undefined ? undefined : Math.floor(flags.window * share);
    if (flags.plan) {
      const input = await readSelection(flags, name);
      if (!input) throw emptyPlan();
      return printRecords([catHistory(input.session, { limit, selection: input.selection })]);
    }
    const held = flags.held ? stdinObject("--held") : undefined;
    printRecords([await liveHistory(await chooseSession(flags, name), { limit, keep, keepTools, held })]);
  },
});
