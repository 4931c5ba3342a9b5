import { type Entry, fileOf } from "../../../plumbing/find/ls_sessions.ts";
import type { App } from "../frame/app.ts";
import type { Binding } from "../frame/screen.ts";

/** The keys that open the editor on a session: as `pick` does, and as `trim -i` does. */
export function editingBindings(app: App, current: () => Entry): Binding[] {
  const open = (mode: "pick" | "trim") => (): Promise<void> => {
    const entry = current();
    return app.during("Reading", async () => {
      const { openEditor } = await import("./open_editor.ts");
      app.push(await openEditor(app, fileOf(entry), entry.title, mode));
    });
  };
  return [
    { keys: ["e"], help: "Edit it", hint: "edit", run: open("pick") },
    { keys: ["T"], help: "Review a trim of it", hint: "trim", run: open("trim") },
  ];
}
