import { agentOf, type Entry } from "../../plumbing/find/ls_sessions.ts";
import { folderOf } from "../../plumbing/model/listing.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { checkResumable, type Resumable, resumeSession } from "../cli/resume_session.ts";
import { copyText } from "./copy_text.ts";
import type { App } from "./frame/app.ts";
import type { Binding } from "./frame/screen.ts";

export function resumableOf(session: Session): Resumable {
  return { agent: session.agent, path: session.path, id: session.id, cwd: folderOf(session) };
}

export function resumableOfEntry(entry: Entry): Resumable {
  return { agent: agentOf(entry), path: entry.path, id: entry.session_id, cwd: entry.cwd ?? undefined };
}

/** The keys that work on any session: resume it, and copy its id. */
export function sessionBindings(app: App, current: () => Resumable): [Binding, Binding] {
  const resume = (): void => {
    const session = current();
    // A refusal is better shown here than after the screen has gone.
    checkResumable(session);
    app.afterwards(() => resumeSession(session));
    app.quit();
  };
  const copy = (): void => {
    const { id } = current();
    copyText(app.terminal, id);
    app.say(`Copied ${id}`);
  };
  return [
    { keys: ["r"], help: "Resume it in its folder", hint: "resume", run: resume },
    { keys: ["c"], help: "Copy its id", hint: "copy id", run: copy },
  ];
}
