import type { Selection } from "../../plumbing/model/selection.ts";
import type { Session } from "../../plumbing/model/session.ts";
import type { EditFlags } from "../edit/flags.ts";
import { editSession } from "./edit_session.ts";
import { trimProposal } from "./editor/proposal.ts";
import { requireTerminal } from "./frame/terminal.ts";

/** Opens the editor with a trim's edits as marks. Saving them unchanged writes the fork that `trim` would. */
export function review(session: Session, selection: readonly Selection[], flags: EditFlags): Promise<void> {
  requireTerminal("trim -i", "Use `pare trim --dry-run` to see what a trim would do.");
  return editSession(session, trimProposal(selection), flags);
}
