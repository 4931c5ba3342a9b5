// Each file in bench/cases/ gives one table. To add an area, add a file: bench/case.ts has the contract.
import { parseArgs } from "node:util";
import { basename, join } from "pathe";
import { Bench } from "./bench/bench.ts";
import type { Cases } from "./bench/case.ts";
import { formatTable } from "./bench/format_table.ts";
import { takeMedians } from "./bench/take_medians.ts";
import { sourceFiles } from "./source_files.ts";

const USAGE = `deno task bench [FLAGS]

Times pare against baselines in one run, and prints each ratio beside its target. Inputs that you leave out are generated.

  --only PATTERN     Cases whose area or name matches this regular expression, such as "targets"
  --rounds N         Readings of each case (9; a slow case stops at 3)
  --small FILE       A Claude Code session of a few megabytes (3.5 MB)
  --large FILE       A Claude Code session of tens of megabytes (50 MB)
  --codex FILE       A Codex session (3.5 MB)
  --pi FILE          A Pi session (3.5 MB)
  --home FOLDER      A home folder with many sessions (2,000)
  --word WORD        What to search that folder for
  --huge             Also the cases that write a session of 2 GB
  --python PATH      A Python that has tiktoken (python3)
  --peer PATH        The cli.js of ccs-cloner 0.5.0 (installed from npm)
  --former PATH      The dist/pare of commit c6ffcc5 (built from git)
  --installed PATH   An installed pare to time beside dist/pare; may be repeated

It also needs rg, tmux, bash, GNU time, and for the peer Node and unshare. A row says so when its program is missing.`;

const text = { type: "string" } as const;
const { values } = parseArgs({
  args: Deno.args,
  options: {
    only: { ...text, default: "" },
    rounds: { ...text, default: "9" },
    small: text,
    large: text,
    codex: text,
    pi: text,
    home: text,
    word: text,
    huge: { type: "boolean" },
    python: text,
    peer: text,
    former: text,
    installed: { ...text, multiple: true },
    help: { type: "boolean" },
  },
});

if (values.help || !(Number(values.rounds) >= 1)) {
  console.log(USAGE);
  Deno.exit(values.help ? 0 : 1);
}

using bench = new Bench(values);
const only = new RegExp(values.only, "i");
for (const path of sourceFiles("scripts/bench/cases")) {
  const area = basename(path, ".ts");
  const { default: list }: { default: Cases } = await import(join("..", path));
  const cases = list(bench).filter(({ subject }) => only.test(area) || only.test(subject.name));
  if (cases.length === 0) continue;
  const measures = cases.flatMap(({ subject, baseline }) => baseline ? [subject, baseline] : [subject]);
  console.log(`## ${area}\n\n${formatTable(cases, await takeMedians(measures, Number(values.rounds)))}\n`);
}
