import { loadChosen } from "../cli/choose_session.ts";
import { command, switchFlag } from "../cli/command.ts";
import { editFlags, inPlaceFlag } from "../edit/flags.ts";
import { NO_PROPOSAL, suggestedProposal } from "../tui/editor/proposal.ts";
import { requireTerminal } from "../tui/frame/terminal.ts";

export default command({
  args: "[SESSION]",
  description:
    "Opens a session in the terminal UI's editor. Mark turns, steps or single results to drop, fold or stub, review\n" +
    "the diff, and write the fork. What `pare suggest` lists starts out marked. Press ? there for the keys.",
  examples: ["pare pick", "pare pick 1e0a84da --no-suggest", "pare pick 1e0a84da --resume"],
  flags: {
    noSuggest: switchFlag("Start with nothing marked"),
    inPlace: inPlaceFlag,
    ...editFlags,
    explain: switchFlag("Print the plumbing pipeline for the marks instead of saving them"),
  },
  async run(flags, [name]): Promise<void> {
    requireTerminal("pick", "Use `pare info` and `pare cut --yes` instead, or `pare trim`.");
    const session = await loadChosen(flags, name, { quiet: true });
    const { editSession } = await import("../tui/edit_session.ts");
    await editSession(session, flags.noSuggest ? NO_PROPOSAL : await suggestedProposal(session), flags);
  },
});
