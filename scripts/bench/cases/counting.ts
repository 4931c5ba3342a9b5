import type { Bench } from "../bench.ts";
import type { Case } from "../case.ts";
import { libraryCall, pareOn, peakMemory, tiktoken } from "../measures.ts";

export default function counting(bench: Bench): Case[] {
  const { small, large } = bench;
  return [
    {
      subject: libraryCall(bench, "countTokens", "count_tokens.ts", large),
      baseline: tiktoken(bench, large),
      atMost: 1 / 5,
    },
    ...["info SESSION", "heatmap SESSION"].flatMap((command) => [
      { subject: pareOn(bench, command, small), baseline: tiktoken(bench, small), atMost: 0.4 },
      { subject: pareOn(bench, command, large), baseline: tiktoken(bench, large), atMost: 1 / 8 },
    ]),
    { subject: peakMemory(bench, "info SESSION", large) },
  ];
}
