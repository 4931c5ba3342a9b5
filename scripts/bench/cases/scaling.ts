import type { Bench, Input } from "../bench.ts";
import type { Case } from "../case.ts";
import {
  deepChain,
  manyCompactions,
  neverCompacted,
  parallelCalls,
  tinyLines,
  writeRecords,
} from "../generate/odd_shapes.ts";
import { pareOn, peakMemory } from "../measures.ts";

const COMMANDS = ["trim SESSION", "delete SESSION --indices 5", "fsck SESSION", "info SESSION"];

export default function scaling(bench: Bench): Case[] {
  const shaped = (name: string, shape: (size: number) => Iterable<object>, size: number): Input =>
    bench.input(name, (folder) => writeRecords(folder, shape(size)));
  const tenfold = (what: string, shape: (size: number) => Iterable<object>, size: number): Input[] =>
    [size, size / 10].map((each) => shaped(`${each.toLocaleString("en")} ${what}`, shape, each));
  const pairs = [
    [50, 5].map((megabytes) => bench.session(`${megabytes} MB`, "claude", megabytes * 1e6)),
    tenfold("tiny lines", tinyLines, 1_000_000),
    tenfold("lines deep", deepChain, 100_000),
    tenfold("parallel calls", parallelCalls, 10_000),
  ];
  const huge = [
    shaped("2 GB, many compactions", manyCompactions, 2e9),
    shaped("600 MB of Pi, no compaction", neverCompacted, 6e8),
  ];
  const peaks = huge.flatMap((input) =>
    [...COMMANDS, "read SESSION"].map((command) => ({
      subject: peakMemory(bench, command, input),
      atMost: command === "trim SESSION" && input === huge[0] ? 400 : 600,
    }))
  );
  return [
    ...pairs.flatMap(([large, small]) =>
      COMMANDS.map((command) => ({
        subject: pareOn(bench, command, large),
        baseline: pareOn(bench, command, small),
        atMost: 11,
      }))
    ),
    ...bench.huge ? peaks : [],
  ];
}
