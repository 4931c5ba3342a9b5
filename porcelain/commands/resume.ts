import { shellCommand } from "../../plumbing/agents/shell_command.ts";
import { entryOf } from "../../plumbing/find/ls_sessions.ts";
import { exists } from "../../plumbing/storage/paths.ts";
import { chooseSession, sessionFlags } from "../cli/choose_session.ts";
import { command, switchFlag } from "../cli/command.ts";
import { launchOf, resumableOfEntry, resumeSession } from "../cli/resume_session.ts";
import { warn } from "../output/notify.ts";
import { print } from "../output/print.ts";

export default command({
  args: "[SESSION]",
  description: "Starts the session's agent on it, in the folder where the session last worked.",
  examples: ["pare resume", "pare resume 1e0a84da --print"],
  flags: { print: switchFlag("Print the shell command instead of running it"), ...sessionFlags },
  async run(flags, [name]): Promise<void> {
    const session = resumableOfEntry(await entryOf(await chooseSession(flags, name))), { cwd } = session;
    if (!flags.print) return resumeSession(session);
    print(shellCommand(launchOf(session), cwd));
    if (cwd !== undefined && !exists(cwd)) warn(`the session's folder is gone: ${cwd}`);
  },
});
