import type { SessionFile } from "../../../plumbing/model/session.ts";
import { pickStale } from "../../../plumbing/pick/stale/pick_stale.ts";
import { readSession } from "../../../plumbing/read/read_session.ts";
import { trimOptions } from "../../edit/trim_flags.ts";
import { EditorScreen } from "../editor/editor_screen.ts";
import { suggestedProposal, trimProposal } from "../editor/proposal.ts";
import type { App } from "../frame/app.ts";

/** The editor as the command of that name opens it without flags. */
export async function openEditor(
  app: App,
  file: SessionFile,
  title: string,
  mode: "pick" | "trim",
): Promise<EditorScreen> {
  const session = await readSession(file, { liveOnly: mode === "trim" });
  const proposal = mode === "trim"
    ? trimProposal(pickStale(session, await trimOptions({})))
    : await suggestedProposal(session);
  return new EditorScreen(app, { session, title, proposal, flags: {} });
}
