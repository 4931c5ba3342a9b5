import type { Bench } from "../bench.ts";
import type { Case } from "../case.ts";
import { pareAtHome } from "../measures.ts";

export default function costing(bench: Bench): Case[] {
  const baseline = pareAtHome(bench, `search --content ${bench.word}`);
  return [
    { subject: pareAtHome(bench, "cost --all"), baseline, atMost: 1 },
    { subject: pareAtHome(bench, "cost --all --json"), baseline, atMost: 1 },
  ];
}
