// The figures that a release is held to. `--only targets` runs them alone.
import type { Bench, Input } from "../bench.ts";
import type { Case } from "../case.ts";
import { compacted, manyCompactions, neverCompacted, writeRecords } from "../generate/odd_shapes.ts";
import { pareAtHome, pareOn, peakMemory, ripgrep } from "../measures.ts";
import { formerPareOn, peerOn } from "../rivals.ts";
import { run } from "../run.ts";

const EDITS = ["cut 5-7 SESSION --yes --force", "delete SESSION --indices 5", "fsck SESSION"];

export default function targets(bench: Bench): Case[] {
  const { small, large, word } = bench, trim = (input: Input): Case["subject"] => pareOn(bench, "trim SESSION", input);
  const againstTrim = (command: string, input: Input, atMost: number): Case => ({
    subject: pareOn(bench, command, input),
    baseline: trim(input),
    atMost,
  });
  const compaction = (times: number): Case["subject"] => {
    const input = bench.input(`after ${times} compactions`, (folder) => writeRecords(folder, compacted(times)));
    return pareOn(bench, "cat-history SESSION --window 1m", input);
  };
  return [
    { subject: pareOn(bench, "trim SESSION --json", small), baseline: peerOn(bench, small), atMost: 0.45 },
    { subject: pareOn(bench, "trim SESSION --json", large), baseline: peerOn(bench, large), atMost: 0.5 },
    ...EDITS.flatMap((command) =>
      [small, large].map((input) => ({
        subject: pareOn(bench, command, input),
        baseline: formerPareOn(bench, command, input),
        atMost: 1,
      }))
    ),
    againstTrim("trim SESSION --budget 30k", small, 1.3),
    againstTrim("trim SESSION --budget 300k", large, 1.3),
    // The window is so small that the usual trim has to be cut further.
    againstTrim("cat-history SESSION --window 120k", small, 1.3),
    againstTrim("handoff SESSION --to codex --budget 30k", small, 1.6),
    { subject: compaction(30), baseline: compaction(0), atMost: 1.5 },
    // The round before the first reading fills the listing's cache.
    { subject: pareAtHome(bench, "list --json"), baseline: ripgrep(bench), atMost: 2.5 },
    { subject: pareAtHome(bench, `search ${word}`), baseline: ripgrep(bench), atMost: 3.5 },
    ...bench.huge ? memory(bench) : [],
  ];
}

function memory(bench: Bench): Case[] {
  const pi = bench.input("600 MB of Pi", (folder) => writeRecords(folder, neverCompacted(6e8)));
  const claude = bench.input("2 GB of Claude Code", (folder) => writeRecords(folder, manyCompactions(2e9)));
  const forkOf = (path: string): string =>
    JSON.parse(run(bench, [bench.pare, "trim", path, "--json"], { capture: true }).stdout).new_path;
  return [
    { subject: peakMemory(bench, "trim SESSION", pi), atMost: 600 },
    { subject: peakMemory(bench, "diff FORK SESSION", claude, forkOf), atMost: 600 },
  ];
}
