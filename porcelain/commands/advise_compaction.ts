import { liveHistory } from "../../plumbing/compact/live_history.ts";
import { adviseCompaction, type TurnBoundary } from "../../plumbing/cost/advise_compaction.ts";
import { SMALL_CONTEXT } from "../../plumbing/cost/rule.ts";
import { asNumber, asObject, asString, type Json } from "../../plumbing/jsonl/json.ts";
import { parseTokenAmount } from "../../plumbing/settings/parse_token_amount.ts";
import { chooseSession, sessionFlags } from "../cli/choose_session.ts";
import { command, parsedFlag, usageError } from "../cli/command.ts";
import { currentSettings } from "../cli/current_settings.ts";
import { stdinObject } from "../cli/stdin.ts";
import { printRecords } from "../output/print.ts";

export default command({
  args: "[SESSION]",
  description:
    "Prints one record that says whether a compaction pays now: its action is none, trim or summarise. Stdin has\n" +
    'the moment: "at" is "prompt" or "turn-end", and "cold", "lifetime" (ms), "tokens" and "prices" say what the\n' +
    "client knows. The extensions that `pare setup` installs run this between turns.",
  examples: [`echo '{"at": "prompt"}' | pare advise-compaction 1e0a84da --window 1m`],
  flags: {
    window: parsedFlag("TOKENS", "The model's window, of which the history may fill `compact.share`", parseTokenAmount),
    ...sessionFlags,
  },
  async run(flags, [name]): Promise<void> {
    const { compact, trim: { keep, keepTools } } = await currentSettings();
    const input = stdinObject("advise-compaction"), moment = momentIn(input), wholeAfter = asString(input.whole_after);
    const least = { least_tokens: SMALL_CONTEXT };
    if (compact.when === "full") return printRecords([{ action: "none", ...least }]);
    const file = await chooseSession(flags, name);
    const limit = flags.window === undefined ? undefined : Math.floor(flags.window * compact.share);
    const advice = await adviseCompaction(file, moment, async (action) => {
      const summarised = action === "summarise" && compact.summary;
      const record = await liveHistory(file, {
        limit,
        keep,
        keepTools,
        wholeAfter,
        summarised,
        lastResort: !summarised,
      });
      const before = record.context_tokens_before;
      return { before, after: record.outcome === "trimmed" ? record.context_tokens_after : before };
    });
    const action = advice.action === "summarise" && !compact.summary ? "trim" : advice.action;
    printRecords([{ ...advice, action, ...least }]);
  },
});

function momentIn({ at, now, cold, lifetime, tokens, prices }: Json): TurnBoundary {
  if (at !== "prompt" && at !== "turn-end") throw usageError('"at" on stdin must be "prompt" or "turn-end"');
  return {
    at,
    now: asNumber(now),
    cold: typeof cold === "boolean" ? cold : undefined,
    lifetime: asNumber(lifetime),
    tokens: asNumber(tokens),
    prices: Object.fromEntries(Object.entries(asObject(prices)).map(([name, price]) => [name, asNumber(price)])),
  };
}
