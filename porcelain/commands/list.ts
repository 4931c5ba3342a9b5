import { AGENTS } from "../../plumbing/agents/mod.ts";
import { lsSessions } from "../../plumbing/find/ls_sessions.ts";
import { loadChosen, sessionFlags } from "../cli/choose_session.ts";
import { choiceFlag, command, jsonFlag, switchFlag } from "../cli/command.ts";
import { listFlags, refuseBesideSession, runListing } from "../listing/list_flags.ts";
import { printEntries, SHOWN } from "../listing/print_entries.ts";
import { notify } from "../output/notify.ts";
import { counted } from "../output/numbers.ts";
import { printJsonArray } from "../output/print.ts";

export default command({
  args: "[SESSION]",
  description:
    "Lists the sessions of every agent and project, by the day on which each was last active. A session that a\n" +
    "fork has replaced is left out, except with --all, --sort size or --json.\n" +
    "With SESSION, it lists that session's messages with the numbers that `cut` takes.",
  examples: [
    "pare list --here",
    "pare list --since 3d --file src/cart.ts",
    "pare list --project shop --limit 10 --json",
    "pare list --sort size --limit 10",
    "pare list 1e0a84da",
  ],
  flags: {
    ...listFlags,
    all: switchFlag("Also sessions that a fork has replaced, subagents', and those in which nothing was asked"),
    sort: choiceFlag(["activity", "time", "size"], "By last activity, by the file's time (as --json does), or by size"),
    session: sessionFlags.session,
    json: jsonFlag,
  },
  async run(flags, [name]): Promise<void> {
    if (name !== undefined || flags.session !== undefined) {
      refuseBesideSession(flags, ["project", "here", "since", "until", "branch", "file", "all", "sort"]);
      return (await import("../listing/print_messages.ts")).printMessages(await loadChosen(flags, name), flags);
    }
    const sort = flags.sort ?? (flags.json ? "time" : "activity"), sized = sort === "size";
    const hideSuperseded = !flags.all && !flags.json && !sized;
    // One more than is shown tells whether there are more.
    const { entries, ids } = await runListing(
      { ...flags, limit: flags.limit ?? (flags.json ? undefined : SHOWN + 1) },
      (options) => lsSessions({ ...options, sort, hideSuperseded }),
    );
    if (flags.json) return printJsonArray(entries);
    if (!entries.length) return notify(noSessions(flags, ids.length));
    await printEntries(entries, { ...flags, ids, byDay: sort === "activity", sized });
  },
});

function noSessions({ here }: { readonly here?: boolean }, located: number): string {
  const where = AGENTS.map(({ label }) => label).join(", ");
  const hint = located
    ? `\`pare list --all\` shows the ${counted(located, "session")} on this machine.`
    : `pare looks in the usual folders of ${where}. Other commands also take a session's path.`;
  return `found no sessions${here ? " in this project" : ""}\n${hint}`;
}
