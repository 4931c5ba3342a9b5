import { type Entry, fileOf } from "../../../plumbing/find/ls_sessions.ts";
import type { App } from "../frame/app.ts";
import type { Binding } from "../frame/screen.ts";

/** The keys that make a new session from one: as `pick`, `trim -i` and `handoff` do. */
export function editingBindings(app: App, current: () => Entry): Binding[] {
  const open = (mode: "pick" | "trim") => (): Promise<void> => {
    const entry = current();
    return app.during("Reading", async () => {
      const { openEditor } = await import("./open_editor.ts");
      app.push(await openEditor(app, fileOf(entry), entry.title, mode));
    });
  };
  const handOff = async (): Promise<void> => {
    const entry = current(), { handoffScreen } = await import("./handoff_screen.ts");
    app.push(handoffScreen(app, fileOf(entry), entry.title));
  };
  return [
    { keys: ["e"], help: "Edit it", hint: "edit", run: open("pick") },
    { keys: ["T"], help: "Review a trim of it", hint: "trim", run: open("trim") },
    { keys: ["H"], help: "Hand it to another agent", run: handOff },
  ];
}
