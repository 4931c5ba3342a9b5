import { pickStale } from "../../plumbing/pick/stale/pick_stale.ts";
import { loadChosen, sessionFlags } from "../cli/choose_session.ts";
import { command } from "../cli/command.ts";
import { trimFlags, trimOptions } from "../edit/flags.ts";
import { printRecords } from "../output/print.ts";

export default command({
  args: "[SESSION]",
  description: "Prints the edits that `trim` would request under the same flags.",
  examples: ["pare pick-stale 1e0a84da --keep 10 | pare pair-closure | pare relink | pare write-fork"],
  flags: { ...trimFlags, ...sessionFlags },
  async run(flags, [name]): Promise<void> {
    printRecords(pickStale(await loadChosen(flags, name, { liveOnly: true }), await trimOptions(flags)));
  },
});
