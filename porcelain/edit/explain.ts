import { shellWord } from "../../plumbing/agents/shell_command.ts";
import { userShell } from "../../plumbing/agents/user_shell.ts";
import type { Selection } from "../../plumbing/model/selection.ts";
import type { SessionFile } from "../../plumbing/model/session.ts";
import type { ClosureOptions } from "../../plumbing/plan/pair_closure.ts";
import { pareCommand, pathWord } from "../inspect/command_line.ts";
import { jsonEscape, print, printJson, toJson } from "../output/print.ts";
import type { EditFlags } from "./flags.ts";

/** Where a pipeline's selection comes from: a plumbing command with its flags, or records. */
export type Selector =
  | { readonly command: string; readonly flags: readonly string[] }
  | { readonly records: readonly Selection[] };

/** Prints the shell pipeline that makes the same edit. */
export function explain(file: SessionFile, selector: Selector, flags: EditFlags, { scope }: ClosureOptions = {}): void {
  const session = pathWord(file);
  const stage = (...words: readonly string[]): string => pareCommand(words, flags);
  const pipeline = [
    "command" in selector ? stage(selector.command, session, ...selector.flags) : printing(selector.records),
    stage("pair-closure", ..."command" in selector ? [] : [session], ...scope ? ["--scope", scope] : []),
    stage("relink"),
    stage("write-fork", ...flags.dryRun ? ["--dry-run"] : [], ...flags.inPlace ? ["--in-place"] : []),
  ].join(" | ");
  if (flags.json) printJson({ pipeline });
  else print(pipeline);
}

/** A command that prints bare indices, or else each record on a line. */
function printing(selection: readonly Selection[]): string {
  const indices = selection.filter((one) => typeof one === "number");
  const records = selection.filter((one) => typeof one !== "number");
  if (indices.length && !records.length) return `echo ${indices.join(" ")}`;
  const shell = userShell(), lines = [...indices.length ? [{ indices }] : [], ...records].map((one) => toJson(one));
  if (shell === "posix") return `printf '%s\\n' ${lines.map((line) => shellWord(line)).join(" ")}`;
  const safe = lines.map(windowsJson);
  if (shell === "powershell") return safe.map((line) => shellWord(line)).join(", ");
  return `(${safe.map((line) => `echo ${line}`).join("& ")})`;
}

/** Pipes on Windows may keep only ASCII, and cmd acts on these signs. They occur only in strings, which have escapes. */
function windowsJson(json: string): string {
  return json.replace(/\\.|[^ -~]|[&|<>^%!()]/g, (found) => {
    if (found === '\\"') return jsonEscape('"');
    return found.startsWith("\\") ? found : jsonEscape(found);
  });
}
