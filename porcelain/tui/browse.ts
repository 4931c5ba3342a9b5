import { findOptions } from "../cli/open_session.ts";
import { BrowserScreen } from "./browser/browser_screen.ts";
import { Catalog } from "./browser/catalog.ts";
import { ReadingStyle } from "./browser/reading_style.ts";
import { App } from "./frame/app.ts";
import { requireTerminal } from "./frame/terminal.ts";

/** Runs the terminal UI from its list of sessions, and ends the program. */
export async function browse(): Promise<void> {
  requireTerminal("the session browser", "Use `pare list`, or see `pare --help`.");
  const catalog = new Catalog(await findOptions({})), app = new App();
  await catalog.start();
  await app.run(new BrowserScreen(app, catalog, await ReadingStyle.load()));
  // A reader that was following a session may still be waiting for its next look.
  Deno.exit();
}
