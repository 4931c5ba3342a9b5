import type { Session } from "../../../plumbing/model/session.ts";
import type { ForkRecord } from "../../../plumbing/write/fork_record.ts";
import { contextChange } from "../../edit/before_and_after.ts";
import { outcome } from "../../edit/outcome.ts";
import { plainLine } from "../../output/plain.ts";
import { bold, green, yellow } from "../../output/style.ts";
import type { App } from "../frame/app.ts";
import { Pager } from "../frame/pager.ts";
import type { Binding, Screen } from "../frame/screen.ts";
import { linePieces } from "../frame/scroll.ts";
import { resumableOf, sessionBindings } from "../session_bindings.ts";

/** Where the result is, and the offer to resume it. Declining leads back to the list, if there is one. */
export function savedScreen(app: App, session: Session, record: ForkRecord): Screen {
  const fork = { ...resumableOf(session), path: record.new_path!, id: record.new_session_id! };
  const [resume, copy] = sessionBindings(app, () => fork), canResume = record.resume_command !== null;
  const lines = [
    contextChange(record),
    ...record.warnings.map((warning) => yellow(`Warning: ${plainLine(warning)}`)),
    ...outcome(session, record),
    ...canResume ? ["", bold("Resume it now? (y/n)")] : [],
  ];
  const bindings: Binding[] = [
    ...canResume ? [{ ...resume, keys: ["y", "r"] }] : [],
    {
      keys: ["n", "enter", "escape"],
      help: "Not now",
      hint: canResume ? "not now" : "close",
      run: () => app.pop(app.depth > 1 ? 1 : 0),
    },
    copy,
    { keys: ["q"], help: "Quit", hint: "quit", run: () => app.quit() },
  ];
  return new Pager(app, bold(green("Saved")), linePieces(lines), bindings);
}
