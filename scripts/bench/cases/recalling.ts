import type { Bench } from "../bench.ts";
import type { Case, Measure } from "../case.ts";
import { writeSession } from "../generate/write_session.ts";
import { roundTrip } from "../measures.ts";
import { run } from "../run.ts";

/** A home folder with a session and its trim, and what the fork's last log refers to. */
interface Trimmed {
  readonly home: string;
  readonly fork: string;
  readonly range: string;
  readonly step: string;
}

export default function recalling(bench: Bench): Case[] {
  let trimmed: Trimmed | undefined;
  const recall = (name: string, args: (trimmed: Trimmed) => string[]): Measure => ({
    name: `recall ${name} (small)`,
    take(): number {
      trimmed ??= trim(bench);
      return run(bench, [bench.pare, "recall", ...args(trimmed)], { home: trimmed.home }).ms;
    },
  });
  const baseline = roundTrip(bench, bench.small);
  return [
    { subject: recall("REF", ({ step }) => [step]), baseline, atMost: 0.7 },
    { subject: recall("RANGE", ({ range }) => [range]), baseline },
    { subject: recall("--find", ({ fork }) => ["--find", "cache failed", "--session", fork]), baseline, atMost: 1 },
  ];
}

function trim(bench: Bench): Trimmed {
  const home = Deno.makeTempDirSync({ dir: bench.folder }), source = writeSession(home, "claude", 0);
  Deno.copyFileSync(bench.small.path(), source);
  const fork = JSON.parse(run(bench, [bench.pare, "trim", source, "--json"], { home, capture: true }).stdout).new_path;
  const text = Deno.readTextFileSync(fork);
  const [range, tag] = [...text.matchAll(/(\d{6}):\d+-\d+/g)].at(-1)!;
  const [, step] = [...text.matchAll(/\\n(\d+[a-z]{3}) /g)].at(-1)!;
  return { home, fork, range, step: `${tag}:${step}` };
}
