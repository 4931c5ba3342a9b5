import { lsTurns, readCounting } from "../../plumbing/read/ls_turns.ts";
import { loadChosen, sessionFlags } from "../cli/choose_session.ts";
import { command } from "../cli/command.ts";
import { printRecords } from "../output/print.ts";

export default command({
  args: "[SESSION]",
  description: "Prints one record for each turn, in file order.",
  examples: [
    "pare ls-turns 1e0a84da | jq -c 'select(.context_tokens > 20000)' | pare pair-closure | pare relink | pare write-fork",
  ],
  flags: sessionFlags,
  async run(flags, [name]): Promise<void> {
    printRecords(await lsTurns(await readCounting((options) => loadChosen(flags, name, options))));
  },
});
