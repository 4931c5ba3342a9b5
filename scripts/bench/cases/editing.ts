import type { Bench } from "../bench.ts";
import type { Case } from "../case.ts";
import {
  libraryCall,
  pareOn,
  peakMemory,
  perMegabyte,
  pipelineOn,
  roundTrip,
  trimWithoutArchive,
} from "../measures.ts";

const DELETE = "delete SESSION --indices 5";
const PLUMBING = "pare ls-turns SESSION | sed -n 1p | pare pair-closure | pare relink | pare write-fork";

export default function editing(bench: Bench): Case[] {
  const { small, large, codex, pi } = bench;
  const againstRoundTrip = (command: string, onLarge: number): Case[] => [
    { subject: pareOn(bench, command, small), baseline: roundTrip(bench, small), atMost: 1 },
    { subject: pareOn(bench, command, large), baseline: roundTrip(bench, large), atMost: onLarge },
  ];
  const [onClaude, ...onOthers] = [small, codex, pi].map((input) =>
    perMegabyte(pareOn(bench, "trim SESSION", input), input)
  );
  const copilot = bench.session("Copilot CLI", "copilot", 3.5e6);
  return [
    ...againstRoundTrip("trim SESSION", 0.5),
    ...["cut 5-7 SESSION --yes --force", DELETE].flatMap((command) => againstRoundTrip(command, 0.6)),
    ...["suggest SESSION", "fsck SESSION"].flatMap((command) => againstRoundTrip(command, 0.7)),
    ...[small, large].map((input) => ({
      subject: pipelineOn(bench, "piped plumbing", PLUMBING, input),
      baseline: pareOn(bench, DELETE, input),
      atMost: 3,
    })),
    ...[small, large].map((input) => ({
      subject: libraryCall(bench, "trim by library calls", "trim.ts", input),
      baseline: pareOn(bench, "trim SESSION", input),
    })),
    // The window of the last is so small that the default trim has to be cut further.
    ...([[small, "1m"], [large, "10m"], [pi, "1m"], [small, "200k"]] as const).map(([input, window]) => ({
      subject: pareOn(bench, `cat-history SESSION --window ${window}`, input),
      baseline: pareOn(bench, "trim SESSION", input),
      atMost: 1.5,
    })),
    ...onOthers.map((subject) => ({ subject, baseline: onClaude, atMost: 1.3 })),
    { subject: perMegabyte(pareOn(bench, "trim SESSION", copilot), copilot), baseline: onClaude, atMost: 1.5 },
    { subject: pareOn(bench, "handoff SESSION --to codex", small), baseline: pareOn(bench, "trim SESSION", small) },
    ...[small, large].map((input) => ({
      subject: pareOn(bench, "trim SESSION", input),
      baseline: trimWithoutArchive(bench, input),
      atMost: 1.05,
    })),
    { subject: peakMemory(bench, "trim SESSION", large), atMost: 300 },
  ];
}
