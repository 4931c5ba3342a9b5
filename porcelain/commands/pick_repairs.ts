import { pickRepairs } from "../../plumbing/pick/pick_repairs.ts";
import { loadChosen, sessionFlags } from "../cli/choose_session.ts";
import { command } from "../cli/command.ts";
import { repairFlags } from "../edit/flags.ts";
import { printRecords } from "../output/print.ts";

export default command({
  args: "[SESSION]",
  description: "Prints the edits that `repair` would request.",
  examples: ["pare pick-repairs 1e0a84da | pare pair-closure | pare relink | pare write-fork"],
  flags: { ...repairFlags, ...sessionFlags },
  async run(flags, [name]): Promise<void> {
    printRecords(pickRepairs(await loadChosen(flags, name, { quiet: true }), flags));
  },
});
