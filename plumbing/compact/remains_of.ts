import { forkLines } from "../agents/shared/fork_lines.ts";
import { type Json, parseObject } from "../jsonl/json.ts";
import type { Part } from "../model/block.ts";
import type { HistoryLine, Remains } from "../model/extension.ts";
import type { Plan } from "../model/plan.ts";
import type { Session } from "../model/session.ts";
import { currentBranch } from "../read/current_branch.ts";
import { ForkIndexer } from "../write/fork_indexer.ts";
import { lineText, originOf, unpatchedText } from "../write/line_text.ts";
import { verifyFork } from "../write/verify_fork.ts";
import { changedFiles, retell, type Said } from "./retell.ts";

/** What a finished plan leaves of a session. It is built and checked as a fork is, and nothing is written. */
export function remainsOf(source: Session, plan: Plan): Remains {
  const identity = { id: source.id, time: new Date().toISOString(), title: "", inPlace: false, recallTool: true };
  const indexer = new ForkIndexer(source, source.id), records: Json[] = [];
  for (const line of forkLines(source, plan, identity)) {
    const record = parseObject(lineText(plan, line, unpatchedText(source, line)));
    indexer.addRecord(record, originOf(line));
    records.push(record ?? {});
  }
  const indexed = indexer.finish(), { session: fork, origins } = indexed;
  verifyFork(source, plan, indexed);
  const lines = fork.thread.map((message) => ({
    message,
    record: records[message.index],
    origin: origins[message.index],
  }));
  return { source, plan, fork, lines, retold: () => retold(source, lines) };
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
