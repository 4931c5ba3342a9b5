import { shellWord } from "../../plumbing/agents/shell_command.ts";
import type { SessionFile } from "../../plumbing/model/session.ts";
import type { ClosureOptions } from "../../plumbing/plan/pair_closure.ts";
import { pathWord } from "../inspect/command_line.ts";
import { print, printJson, toJson } from "../output/print.ts";
import type { EditFlags } from "./flags.ts";

/** Where a pipeline's selection comes from: a plumbing command with its flags, a list of indices, or records. */
export type Selector =
  | { readonly command: string; readonly flags?: readonly string[] }
  | { readonly indices: readonly number[] }
  | { readonly records: readonly object[] };

/** Prints the shell pipeline that makes the same edit. */
export function explain(file: SessionFile, selector: Selector, flags: EditFlags, { scope }: ClosureOptions = {}): void {
  const session = pathWord(file);
  const tool = flags.tool && flags.tool !== "auto" ? ["--tool", flags.tool] : [];
  const stage = (...words: readonly string[]): string =>
    ["pare", ...words, ...tool].map((word) => shellWord(word)).join(" ");
  const selects = "command" in selector
    ? stage(selector.command, session, ...selector.flags ?? [])
    : "indices" in selector
    ? `echo ${selector.indices.join(" ")}`
    : `printf '%s\\n' ${selector.records.map((record) => shellWord(toJson(record))).join(" ")}`;
  const pipeline = [
    selects,
    stage("pair-closure", ..."command" in selector ? [] : [session], ...scope ? ["--scope", scope] : []),
    stage("relink"),
    stage("write-fork", ...flags.dryRun ? ["--dry-run"] : [], ...flags.inPlace ? ["--in-place"] : []),
  ].join(" | ");
  if (flags.json) printJson({ pipeline });
  else print(pipeline);
}
