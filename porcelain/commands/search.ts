import type { Entry, ListOptions } from "../../plumbing/find/ls_sessions.ts";
import { command, jsonFlag, switchFlag, usageError } from "../cli/command.ts";
import { listFlags, runListing } from "../listing/list_flags.ts";
import { printEntries } from "../listing/print_entries.ts";
import { printJsonArray } from "../listing/print_json_array.ts";
import { notify } from "../output/notify.ts";

export default command({
  args: "QUERY...",
  description: "Finds sessions, best first: those whose title, first prompt or last prompt holds every word, in any\n" +
    "letter case, then those with a similar title or project. --content searches every message instead.",
  examples: ["pare search login bug", "pare search --content ECONNRESET --here"],
  flags: { content: switchFlag("Search whole transcripts, and show snippets"), ...listFlags, json: jsonFlag },
  async run(flags, args): Promise<void> {
    const query = args.join(" ").trim();
    if (!query) throw usageError("the query is empty", "`pare list` shows every session.");
    const search: (query: string, options: ListOptions) => Promise<Entry[]> = flags.content
      ? (await import("../../plumbing/find/search/search_content.ts")).searchContent
      : (await import("../../plumbing/find/search/search_sessions.ts")).searchSessions;
    const { entries, ids } = await runListing(flags, (options) => search(query, options));
    if (flags.json) return printJsonArray(entries);
    if (!entries.length) {
      return notify(`no session matches "${query}"${flags.content ? "" : "\n--content searches whole transcripts."}`);
    }
    const marked = new RegExp(query.split(/\s+/).map(RegExp.escape).join("|"), "giu");
    await printEntries(entries, { ...flags, ids, byDay: false, marked });
  },
});
