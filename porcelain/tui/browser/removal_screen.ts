import { rm } from "../../../plumbing/archive/rm.ts";
import { type Entry, fileOf } from "../../../plumbing/find/ls_sessions.ts";
import { oneLine } from "../../../plumbing/model/text.ts";
import { currentSettings } from "../../cli/current_settings.ts";
import type { App } from "../frame/app.ts";
import type { Screen } from "../frame/screen.ts";

const TITLE_LENGTH = 40;

/** Asks, over the screen `below`, whether to remove a session. A session that `rm` would refuse is refused at once. */
export async function askToRemove(app: App, below: Screen, entry: Entry, after: () => Promise<void>): Promise<void> {
  const files = [fileOf(entry)], settings = await currentSettings();
  await rm(files, { settings, dryRun: true });
  const remove = async (): Promise<void> => {
    try {
      await app.during("Removing", () => rm(files, { settings }));
      await after();
      app.say("Removed. Undo with: pare undo");
    } finally {
      app.pop();
    }
  };
  app.push({
    name: "removal",
    bindings: [
      { keys: ["y"], help: "Remove it, after a snapshot", hint: "remove it", run: remove },
      { keys: ["n", "escape", "q"], help: "Keep it", hint: "keep it", run: () => app.pop() },
    ],
    draw: (size) => below.draw(size),
  });
  app.say(`Remove "${oneLine(entry.title, TITLE_LENGTH)}", after a snapshot? (y/n)`);
}
