import { lsSessions } from "../../plumbing/find/ls_sessions.ts";
import { command } from "../cli/command.ts";
import { listFlags, runListing } from "../listing/list_flags.ts";
import { printRecords } from "../output/print.ts";

export default command({
  args: "",
  description: "Prints one record for each session, latest first: the entries of `list --json`.",
  examples: ["pare ls-sessions --here | jq -r 'select(.size > 5e6) | .path'"],
  flags: listFlags,
  async run(flags): Promise<void> {
    printRecords((await runListing(flags, lsSessions)).entries);
  },
});
