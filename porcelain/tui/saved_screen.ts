import type { Resumable } from "../cli/resume_session.ts";
import { bold, green } from "../output/style.ts";
import type { App } from "./frame/app.ts";
import { Pager } from "./frame/pager.ts";
import type { Screen } from "./frame/screen.ts";
import { linePieces } from "./frame/scroll.ts";
import { sessionBindings } from "./session_bindings.ts";

/** The report on a fork or a hand-off, with the offer to resume it. Declining leads back to the list, if there is one. */
export function savedScreen(app: App, written: Resumable, report: readonly string[]): Screen {
  const canResume = written.agent.client.resume(written.path, written.id) !== null;
  const [resume, copy] = sessionBindings(app, () => written), decline = (): void => app.pop(app.depth > 1 ? 1 : 0);
  return new Pager(app, bold(green("Saved.") + (canResume ? " Resume it now? (y/n)" : "")), linePieces(report), [
    ...canResume ? [{ ...resume, keys: ["y", "r"] }] : [],
    { keys: ["n", "enter", "escape"], help: "Not now", hint: canResume ? "not now" : "close", run: decline },
    copy,
    { keys: ["q"], help: "Quit", hint: "quit", run: () => app.quit() },
  ]);
}
