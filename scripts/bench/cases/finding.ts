import type { Bench } from "../bench.ts";
import type { Case } from "../case.ts";
import { pareAtHome, ripgrep } from "../measures.ts";

export default function finding(bench: Bench): Case[] {
  const { word } = bench, baseline = ripgrep(bench);
  return [
    { subject: pareAtHome(bench, "list --limit 20"), baseline, atMost: 1 },
    { subject: pareAtHome(bench, `search --content ${word}`), baseline, atMost: 5 },
    // Nearly every generated session has these words, so all that was said is parsed.
    { subject: pareAtHome(bench, "search cache error"), baseline },
    { subject: pareAtHome(bench, "list --file load_cache.ts"), baseline },
  ];
}
