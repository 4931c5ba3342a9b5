import { shellWord } from "../../plumbing/agents/shell_command.ts";
import { queryPattern } from "../../plumbing/find/search/query.ts";
import { searchSessions } from "../../plumbing/find/search/search_sessions.ts";
import { searchArchived } from "../../plumbing/recall/search_archived.ts";
import { command, jsonFlag, switchFlag, usageError } from "../cli/command.ts";
import { listFlags, runListing } from "../listing/list_flags.ts";
import { bestMatches } from "../listing/matches.ts";
import { printEntries, shortIds } from "../listing/print_entries.ts";
import { notify } from "../output/notify.ts";
import { printJsonArray } from "../output/print.ts";

export default command({
  args: "QUERY...",
  description:
    "Finds the sessions that hold every word, in any letter case, in their title, branch names, prompts, answers\n" +
    "and summaries. Title matches come first, then what was discussed most. Words in double quotes must stand\n" +
    "together. If no session has every word, those with the rarer ones are shown.",
  examples: [
    "pare search login bug",
    "pare search what did we decide about retries --since 2w",
    `pare search '"one byte at a time"'`,
    "pare search --content ECONNRESET --here",
  ],
  flags: {
    content: switchFlag("Also search thinking, tool calls and their output"),
    ...listFlags,
    all: switchFlag(
      "Also sessions that a fork has replaced, subagents' sessions, and those in which nothing was asked",
    ),
    json: jsonFlag,
  },
  async run(flags, args): Promise<void> {
    const query = args.join(" ").trim(), { content } = flags;
    if (!query) throw usageError("the query is empty", "`pare list` shows every session.");
    const hideSuperseded = !flags.all && !flags.json;
    const { entries, ids } = await runListing(
      flags,
      (options) => searchSessions(query, { ...options, content, hideSuperseded, searchBeyond: searchArchived }),
    );
    if (flags.json) return printJsonArray(entries);
    if (!entries.length) {
      return notify(
        `no session matches ${quoted(query)}${content ? "" : "\n--content also searches tool calls and output."}`,
      );
    }
    if (entries[0].missing_words.length) notify("no session has every word. These come closest:");
    await printEntries(entries, { ...flags, ids, byDay: false, marked: queryPattern(query) });
    const best = bestMatches(entries[0].matches, 1)[0], id = entries[0].session_id;
    if (best) {
      notify(`to read on from a match: pare read ${shellWord(shortIds([id], ids).get(id)!)} --at ${best.index}`);
    }
  },
});

function quoted(query: string): string {
  return query.includes('"') ? query : `"${query}"`;
}
