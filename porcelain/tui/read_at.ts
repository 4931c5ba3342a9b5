import { entryOf } from "../../plumbing/find/ls_sessions.ts";
import type { SessionFile } from "../../plumbing/model/session.ts";
import { ReaderScreen } from "./browser/reader_screen.ts";
import { ReadingStyle } from "./browser/reading_style.ts";
import { App } from "./frame/app.ts";

/** Runs the browser's reader on one session, at the message with this index, and ends the program. */
export async function readAt(file: SessionFile, index: number, opensSteps: boolean): Promise<void> {
  const app = new App(), reading = await ReadingStyle.load();
  reading.opensSteps = opensSteps;
  const reader = new ReaderScreen(app, await entryOf(file), reading, { index, query: "" });
  await reader.start();
  await app.run(reader);
  // The reader may still be waiting for its next look at the file.
  Deno.exit();
}
