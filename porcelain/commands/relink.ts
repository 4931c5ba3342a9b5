import { asEdit } from "../../plumbing/model/selection.ts";
import { relink } from "../../plumbing/plan/relink.ts";
import { toolFlag } from "../cli/choose_session.ts";
import { command } from "../cli/command.ts";
import { readSelection } from "../cli/read_selection.ts";
import { printRecords } from "../output/print.ts";

export default command({
  args: "",
  description: "Reads edits, and prints them with the repairs that the agent needs in order to resume the result.",
  examples: ["echo 12 | pare pair-closure 1e0a84da | pare relink | jq -r .reason"],
  flags: { tool: toolFlag },
  async run(flags): Promise<void> {
    const input = await readSelection(flags);
    if (input) printRecords(relink(input.session, input.selection.map(asEdit)));
  },
});
