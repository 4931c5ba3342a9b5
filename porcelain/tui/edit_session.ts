import { entryOf } from "../../plumbing/find/ls_sessions.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { unchangedRecord } from "../../plumbing/write/fork_record.ts";
import type { EditFlags } from "../edit/flags.ts";
import { printJson } from "../output/print.ts";
import { EditorScreen } from "./editor/editor_screen.ts";
import type { Proposal } from "./editor/proposal.ts";
import { App } from "./frame/app.ts";

/** Runs the editor on one session, and reports on the ordinary screen what came of it. */
export async function editSession(session: Session, proposal: Proposal, flags: EditFlags): Promise<void> {
  const app = new App(), { title } = await entryOf(session);
  let isSaved = false;
  await app.run(new EditorScreen(app, { session, title, proposal, flags, onSave: () => isSaved = true }));
  if (flags.json && !isSaved) printJson(unchangedRecord(session, flags.dryRun ?? false));
}
