import { lsBlocks } from "../../plumbing/read/ls_blocks.ts";
import { loadChosen, sessionFlags } from "../cli/choose_session.ts";
import { command } from "../cli/command.ts";
import { printRecords } from "../output/print.ts";

export default command({
  args: "[SESSION]",
  description: "Prints one record for each block, in file order.",
  examples: [
    `pare ls-blocks 1e0a84da | jq -c 'select(.kind == "image") | .op = "stub"' | pare pair-closure | pare relink | pare write-fork`,
  ],
  flags: sessionFlags,
  async run(flags, [name]): Promise<void> {
    printRecords(lsBlocks(await loadChosen(flags, name)));
  },
});
