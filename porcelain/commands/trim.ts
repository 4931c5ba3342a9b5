import { pickStale } from "../../plumbing/pick/stale/pick_stale.ts";
import { freeSteps } from "../../plumbing/read/index_session.ts";
import { command, switchFlag } from "../cli/command.ts";
import { chooseSession, loadSession } from "../cli/open_session.ts";
import { explain } from "../edit/explain.ts";
import { editFlags, inPlaceFlag } from "../edit/flags.ts";
import { applyEdit, prepare, reportEdit } from "../edit/run_edit.ts";
import { trimFlags, trimOptions, trimWords } from "../edit/trim_flags.ts";
import { trimSummary } from "../edit/trim_summary.ts";

export default command({
  args: "[SESSION]",
  description:
    "Writes a much smaller fork of a session. Every prompt and answer stays word for word, with the standing\n" +
    "instructions, the current plan and the latest steps. Older steps are folded into logs of what was read, changed\n" +
    "and run, which the agent can expand with `pare recall`. The source is left alone.",
  examples: ["pare trim", "pare trim 1e0a84da --dry-run", "pare trim 1e0a84da --budget 50k --resume"],
  flags: {
    ...trimFlags,
    interactive: switchFlag("Review the trim in the terminal UI first", "i"),
    inPlace: inPlaceFlag,
    ...editFlags,
  },
  async run(flags, [name]): Promise<void> {
    const file = await chooseSession(flags, name), options = await trimOptions(flags);
    if (flags.explain && !flags.interactive) {
      return explain(file, { command: "pick-stale", flags: trimWords(options) }, flags);
    }
    const session = await loadSession(file, { liveOnly: true, quiet: true });
    const selection = pickStale(session, options);
    if (flags.interactive) return (await import("../tui/review.ts")).review(session, selection, flags);
    const prepared = prepare(session, selection);
    freeSteps(session);
    const record = await applyEdit(session, prepared, flags);
    await reportEdit(session, record, flags, () => trimSummary(session, prepared.edits, record, options.budget));
  },
});
