import { costOverview, sessionCost } from "../../plumbing/cost/session_costs.ts";
import { localTime } from "../../plumbing/find/listing/local_time.ts";
import { chooseSession, findOptions, sessionFlags } from "../cli/choose_session.ts";
import { command, countFlag, type Flags, jsonFlag, parsedFlag, switchFlag, usageError } from "../cli/command.ts";
import { overviewReport, sessionReport } from "../inspect/cost_report.ts";
import { overSessions, refuseBesideSession } from "../listing/list_flags.ts";
import { parseTime } from "../listing/parse_time.ts";
import { printResult } from "../output/notify.ts";
import { print, printJson, printLines } from "../output/print.ts";
import { lineClipper } from "../output/style.ts";

const DAYS = 30;
const SHOWN = 12;

const costFlags = {
  since: parsedFlag("TIME", "Count the requests since: 2026-06-01, yesterday, 90d", (text) => parseTime(text, "start")),
  all: switchFlag("Count the requests of all time"),
  limit: countFlag(`List the N dearest sessions (default: ${SHOWN}, and all with --json)`),
  json: jsonFlag,
  ...sessionFlags,
};

export default command({
  args: "[SESSION]",
  description:
    `Shows what the last ${DAYS} days cost with every agent, dearest session first. With SESSION, it shows why that one\n` +
    "cost what it did: its context over time, and how much went on reading it again, on rewriting it after the cache\n" +
    "had expired, on new input and on output. Subagents are included, and what forks and copies share counts once.\n\n" +
    "What pare saved, or would have, is an estimate: it assumes the same work, with some files read again after each\n" +
    "compaction. Money is as the session records it, or from a price list that comes with pare. Nothing is sent\n" +
    "anywhere, and no set-up is needed.",
  examples: ["pare cost", "pare cost 1e0a84da", "pare cost --since 7d --tool claude --json"],
  flags: costFlags,
  async run(flags, [name]): Promise<void> {
    if (flags.all && flags.since) throw usageError("--all does not go with --since");
    if (name === undefined && flags.session === undefined) return await showOverview(flags);
    refuseBesideSession(flags, ["since", "all", "limit"]);
    const cost = await sessionCost(await chooseSession(flags, name), await findOptions(flags));
    printResult(cost, flags.json, () => sessionReport(cost));
  },
});

async function showOverview(flags: Flags<typeof costFlags>): Promise<void> {
  const since = flags.all ? undefined : flags.since ?? parseTime(`${DAYS}d`, "start");
  const options = { ...await findOptions(flags), since, limit: flags.limit ?? (flags.json ? undefined : SHOWN) };
  const { result: overview, ids } = await overSessions("reading", (more) => costOverview({ ...options, ...more }));
  if (flags.json) return printJson({ since: since?.toISOString() ?? null, ...overview });
  const period = flags.all ? "in all" : flags.since ? `since ${localTime(+flags.since)}` : `in the last ${DAYS} days`;
  if (overview.session_count) return printLines(overviewReport(overview, period, ids, await lineClipper()));
  if (flags.all) print("No session records a request to a model.");
  else print(`No session records a request ${period}. For older ones: pare cost --all`);
}
