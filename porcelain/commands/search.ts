import { searchSessions } from "../../plumbing/find/search/search_sessions.ts";
import { command, jsonFlag, switchFlag, usageError } from "../cli/command.ts";
import { listFlags, runListing } from "../listing/list_flags.ts";
import { printEntries } from "../listing/print_entries.ts";
import { notify } from "../output/notify.ts";
import { printJsonArray } from "../output/print.ts";

export default command({
  args: "QUERY...",
  description:
    "Finds the sessions that hold every word, in any letter case, in their title, branch names, prompts and\n" +
    "answers. Title matches come first, then what was discussed most. `pare read ID --at @INDEX` opens a match.",
  examples: ["pare search login bug", "pare search ssh --since 2w", "pare search --content ECONNRESET --here"],
  flags: {
    content: switchFlag("Also search thinking, tool calls and their output"),
    ...listFlags,
    all: switchFlag("Also every member of a lineage, subagents' sessions, and those in which nothing was asked"),
    json: jsonFlag,
  },
  async run(flags, args): Promise<void> {
    const query = args.join(" ").trim(), { content } = flags;
    if (!query) throw usageError("the query is empty", "`pare list` shows every session.");
    const hideSuperseded = !flags.all && !flags.json;
    const { entries, ids } = await runListing(
      flags,
      (options) => searchSessions(query, { ...options, content, hideSuperseded }),
    );
    if (flags.json) return printJsonArray(entries);
    if (!entries.length) {
      return notify(
        `no session matches "${query}"${content ? "" : "\n--content also searches tool calls and output."}`,
      );
    }
    const marked = new RegExp(query.split(/\s+/).map(RegExp.escape).join("|"), "giu");
    await printEntries(entries, { ...flags, ids, byDay: false, marked });
  },
});
