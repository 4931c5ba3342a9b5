import type { Bench } from "../bench.ts";
import type { Case } from "../case.ts";
import { pareAtHome } from "../measures.ts";
import { run } from "../run.ts";

export default function finding(bench: Bench): Case[] {
  const { word } = bench;
  const baseline = {
    name: `rg -uu -il ${word}`,
    take: () => run(bench, ["rg", "-uu", "-il", word, bench.home.path()]).ms,
  };
  return [
    { subject: pareAtHome(bench, "list --json"), baseline, atMost: 3 },
    { subject: pareAtHome(bench, "list --limit 20"), baseline, atMost: 1 },
    { subject: pareAtHome(bench, `search ${word}`), baseline, atMost: 5 },
    { subject: pareAtHome(bench, `search --content ${word}`), baseline, atMost: 5 },
    // Nearly every generated session has these words, so all that was said is parsed.
    { subject: pareAtHome(bench, "search cache error"), baseline },
    { subject: pareAtHome(bench, "list --file load_cache.ts"), baseline },
  ];
}
