import { type Entry, entryOf, fileOf } from "../../plumbing/find/ls_sessions.ts";
import type { Selection } from "../../plumbing/model/selection.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { pickStale } from "../../plumbing/pick/stale/pick_stale.ts";
import { readSession } from "../../plumbing/read/read_session.ts";
import { unchangedRecord } from "../../plumbing/write/fork_record.ts";
import { type EditFlags, trimOptions } from "../edit/flags.ts";
import { printJson } from "../output/print.ts";
import { EditorScreen } from "./editor/editor_screen.ts";
import { type Proposal, suggestedProposal, trimProposal } from "./editor/proposal.ts";
import { App } from "./frame/app.ts";
import { requireTerminal } from "./frame/terminal.ts";

/** Runs the editor on one session, and reports on the ordinary screen what came of it. */
export async function editSession(session: Session, proposal: Proposal, flags: EditFlags): Promise<void> {
  const app = new App(), { title } = await entryOf(session);
  let isSaved = false;
  await app.run(new EditorScreen(app, { session, title, proposal, flags, onSave: () => isSaved = true }));
  if (flags.json && !isSaved) printJson(unchangedRecord(session, flags.dryRun ?? false));
}

/** Opens the editor with a trim's edits as marks. Saving them unchanged writes the fork that `trim` would. */
export function review(session: Session, selection: readonly Selection[], flags: EditFlags): Promise<void> {
  requireTerminal("trim -i", "Use `pare trim --dry-run` to see what a trim would do.");
  return editSession(session, trimProposal(selection), flags);
}

/** The editor as the command of that name opens it without flags. */
export async function openEditor(app: App, entry: Entry, mode: "pick" | "trim"): Promise<EditorScreen> {
  const session = await readSession(fileOf(entry), { liveOnly: mode === "trim" });
  const proposal = mode === "trim"
    ? trimProposal(pickStale(session, await trimOptions({})))
    : await suggestedProposal(session);
  return new EditorScreen(app, { session, title: entry.title, proposal, flags: {} });
}
