import { asEdit } from "../../plumbing/model/selection.ts";
import { checkPlan, emptyPlan } from "../../plumbing/plan/check_plan.ts";
import { toolFlag } from "../cli/choose_session.ts";
import { command, textFlag } from "../cli/command.ts";
import { readSelection } from "../cli/read_selection.ts";
import { dryRunFlag, inPlaceFlag } from "../edit/flags.ts";
import { save } from "../edit/run_edit.ts";
import { warn } from "../output/notify.ts";
import { printRecords } from "../output/print.ts";

export default command({
  args: "",
  description: "Reads a complete plan, applies it, and prints one record about the fork.",
  examples: ["pare pick-stale 1e0a84da | pare pair-closure | pare relink | pare write-fork | jq -r .resume_command"],
  flags: {
    dryRun: dryRunFlag,
    id: textFlag("UUID", "The fork's id"),
    output: textFlag("FILE", "Write here, instead of where the agent looks"),
    inPlace: inPlaceFlag,
    tool: toolFlag,
  },
  async run(flags): Promise<void> {
    const input = await readSelection(flags);
    if (!input) throw emptyPlan();
    const record = await save(input.session, checkPlan(input.session, input.selection.map(asEdit)), flags);
    record.warnings.forEach(warn);
    printRecords([record]);
  },
});
