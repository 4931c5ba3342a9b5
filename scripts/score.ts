import { parseArgs } from "node:util";
import { basename } from "pathe";
import { filesIn, splitArguments, tokensOf, trimAndResume } from "./judge/clients.ts";

const USAGE = `deno task score [--least BYTES] FOLDER|SESSION... [-- TRIM-FLAG...]

Trims a copy of each session, and has its real client resume both against a mock model. Prints how much of each request
went and what was damaged, then a line of JSON for each agent. Fails if anything was damaged.

  --least BYTES   Leave out smaller files`;

const [args, trimFlags] = splitArguments(Deno.args);
const { values, positionals } = parseArgs({
  args,
  allowPositionals: true,
  options: { least: { type: "string", default: "0" }, help: { type: "boolean" } },
});
if (values.help || !positionals.length || !Number.isInteger(Number(values.least))) {
  console.log(USAGE);
  Deno.exit(values.help ? 0 : 1);
}

interface Score {
  readonly agent: string;
  /** In percent. Missing if the fork could not be made or resumed. */
  readonly cut?: number;
  readonly damage: readonly string[];
}

async function scoreOf(file: string): Promise<Score> {
  try {
    const { agent, before, after, faults, promptsLost, answersLost } = await trimAndResume(file, trimFlags);
    const lost = Object.entries({ prompts: promptsLost, answers: answersLost })
      .flatMap(([kind, { length }]) => length ? `${length} ${kind} lost` : []);
    const cut = after.items.length ? 100 * (1 - tokensOf(after.items) / tokensOf(before.items)) : undefined;
    return { agent, cut, damage: [...faults, ...lost] };
  } catch (error) {
    return { agent: "unknown", damage: [String(error)] };
  }
}

function median(numbers: readonly number[]): number {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

const files = filesIn(positionals, ".jsonl", ".json");
const scores: Score[] = [];
for (const file of files.filter((file) => Deno.statSync(file).size >= Number(values.least))) {
  const score = await scoreOf(file);
  console.error(`${basename(file)}: ${score.cut?.toFixed(1) ?? "?"}% ${score.damage.join("; ")}`);
  scores.push(score);
}
for (const [agent, own] of Map.groupBy(scores, ({ agent }) => agent)) {
  const damaged = own.filter(({ damage }) => damage.length).length, cuts = own.flatMap(({ cut }) => cut ?? []);
  console.log(JSON.stringify({ agent, sessions: own.length, damaged, median_cut: Number(median(cuts).toFixed(1)) }));
}
Deno.exit(scores.some(({ damage }) => damage.length) ? 1 : 0);
