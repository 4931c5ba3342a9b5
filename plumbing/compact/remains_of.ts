import { buildFork } from "../fork/build_fork.ts";
import { verifyFork } from "../fork/verify_fork.ts";
import { type Json, parseObject } from "../jsonl/json.ts";
import { decodeLine } from "../jsonl/parse_record.ts";
import type { Part } from "../model/block.ts";
import { editOf } from "../model/edit.ts";
import type { HistoryLine, Remains } from "../model/extension.ts";
import type { Selection } from "../model/selection.ts";
import type { Message, Session } from "../model/session.ts";
import { completePlan } from "../plan/complete_plan.ts";
import { pairClosure } from "../plan/pair_closure.ts";
import { currentBranch } from "../read/current_branch.ts";
import { changedFiles, retell, type Said } from "./retell.ts";

/**
 * What a selection leaves of a session. It is built and checked as a fork is, and nothing is written. A fresh `summary`
 * replaces the older ones, apart from those among the `whole` messages, which its writer has not seen.
 */
export function remainsOf(
  source: Session,
  selection: readonly Selection[],
  { summary, whole = [] }: { summary?: string; whole?: readonly Message[] } = {},
): Remains {
  const flatten = editOf(source, source.messages[0], { op: "flatten" }, "not-live");
  const { plan } = completePlan(source, pairClosure(source, [flatten, ...selection]));
  const records: Json[] = [];
  const built = buildFork(source, plan, { id: source.id, recallTool: true }, (line) => {
    records.push(parseObject(typeof line === "string" ? line : decodeLine(line)) ?? {});
  });
  verifyFork(source, plan, built);
  const { session: fork, origins } = built;
  const isReplaced = ({ index, blocks }: Message): boolean =>
    summary !== undefined && blocks[0]?.use === "summary" && !whole.some((message) => message === origins[index]);
  const lines = fork.thread.filter((message) => !isReplaced(message)).map((message) => ({
    message,
    record: records[message.index],
    origin: origins[message.index],
  }));
  return { source, plan, fork, summary, lines, retold: () => retold(source, lines) };
}

function retold(source: Session, lines: readonly HistoryLine[]): string {
  const said = ({ kind, use, text }: Part): Said[] => {
    if (use === "summary") return [{ speaker: "summary", text }];
    return kind === "prompt" || kind === "answer" ? [{ speaker: kind === "prompt" ? "user" : "assistant", text }] : [];
  };
  const conversation = retell(lines.flatMap(({ record }) => source.agent.format.parts(record).flatMap(said)));
  const files = changedFiles(currentBranch(source));
  return files.length ? `${conversation}\n\nFiles that were changed:\n${files.join("\n")}` : conversation;
}
