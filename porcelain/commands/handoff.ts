import { HANDOFF_TARGETS } from "../../plumbing/handoff/write_handoff.ts";
import { loadChosen, sessionFlags } from "../cli/choose_session.ts";
import { choiceFlag, command, jsonFlag, switchFlag, usageError } from "../cli/command.ts";
import { dryRunFlag, trimFlags, trimOptions } from "../edit/flags.ts";
import { reportEdit } from "../edit/outcome.ts";
import { handoffSummary, saveHandoff } from "../edit/run_handoff.ts";

const NAMES = HANDOFF_TARGETS.map(({ name }) => name);

export default command({
  args: "[SESSION]",
  description:
    "Writes a session that another agent resumes in the same folder. It has what a trim keeps: the prompts and\n" +
    "answers, the summary, the plan, the open tasks, and logs of the tool calls, which the agent can expand with\n" +
    "`pare recall`. Thinking and the first agent's instructions stay behind. The source is left alone.",
  examples: ["pare handoff --to codex --resume", "pare handoff 1e0a84da --to claude --budget 50k"],
  flags: {
    to: choiceFlag(NAMES, "The agent that goes on with the work"),
    ...trimFlags,
    dryRun: dryRunFlag,
    json: jsonFlag,
    resume: switchFlag("Start the other agent on the result"),
    ...sessionFlags,
  },
  async run(flags, [name]): Promise<void> {
    const { to, dryRun } = flags;
    if (to === undefined) throw usageError("no agent is named", `Add --to ${NAMES.join("|")}.`);
    const session = await loadChosen(flags, name, { liveOnly: true, quiet: true });
    const record = await saveHandoff(session, { ...await trimOptions(flags), to, dryRun });
    await reportEdit(session, record, flags, () => handoffSummary(session, record));
  },
});
