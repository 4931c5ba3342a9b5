import { type Entry, fileOf } from "../../../plumbing/find/ls_sessions.ts";
import type { SessionFile } from "../../../plumbing/model/session.ts";
import { pickStale } from "../../../plumbing/pick/stale/pick_stale.ts";
import { readSession } from "../../../plumbing/read/read_session.ts";
import { trimOptions } from "../../edit/trim_flags.ts";
import { EditorScreen } from "../editor/editor_screen.ts";
import { suggestedProposal, trimProposal } from "../editor/proposal.ts";
import type { App } from "../frame/app.ts";
import type { Binding } from "../frame/screen.ts";

/** The keys that open the editor on a session: as `pick` does, and as `trim -i` does. */
export function editingBindings(app: App, current: () => Entry): Binding[] {
  const open = (mode: "pick" | "trim") => (): Promise<void> => {
    const entry = current();
    return app.during("Reading", async () => {
      const { openEditor } = await import("./editing_bindings.ts");
      app.push(await openEditor(app, fileOf(entry), entry.title, mode));
    });
  };
  return [
    { keys: ["e"], help: "Edit it", hint: "edit", run: open("pick") },
    { keys: ["T"], help: "Review a trim of it", hint: "trim", run: open("trim") },
  ];
}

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
