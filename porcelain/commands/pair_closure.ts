import { pairClosure } from "../../plumbing/plan/pair_closure.ts";
import { fixedWarning } from "../../plumbing/write/fork_record.ts";
import { loadChosen, sessionFlags } from "../cli/choose_session.ts";
import { choiceFlag, command, parseIndex } from "../cli/command.ts";
import { readSelection } from "../cli/read_selection.ts";
import { warn } from "../output/notify.ts";
import { printRecords } from "../output/print.ts";

export default command({
  args: "[SESSION] [INDEX...]",
  description:
    "Reads records of any plumbing command, or bare indices into SESSION, and prints edits, widened until\n" +
    "nothing dangles. A record without an `op` is a drop.",
  examples: ["echo 12 40 | pare pair-closure 1e0a84da --scope pair | pare relink | pare write-fork"],
  flags: {
    scope: choiceFlag(["turn", "pair"], "Widen a dropped message to its turn (default), or only to its tool pairs"),
    ...sessionFlags,
  },
  async run(flags, [name, ...indices]): Promise<void> {
    const input = indices.length
      ? { selection: indices.map(parseIndex), session: await loadChosen(flags, name) }
      : await readSelection(flags, name);
    if (!input) return;
    const fixed: number[] = [];
    printRecords(
      pairClosure(input.session, input.selection, { scope: flags.scope, onFixed: ({ index }) => fixed.push(index) }),
    );
    if (fixed.length) warn(fixedWarning(fixed));
  },
});
